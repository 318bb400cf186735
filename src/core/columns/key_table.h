// A map from 64-bit keys to non-negative integers, for look-ups that nearly always hit.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace causalmine {

class KeyTable {
 public:
  static constexpr int kAbsent = -1;

  int find(std::uint64_t key) const { return slots_[position(key)].value; }

  // `key` must be absent.
  void insert(std::uint64_t key, int value) {
    slots_[position(key)] = {key, value};
    ++size_;
    // A collision costs a mispredicted branch, so tables that fit the cache stay nearly empty.
    const std::size_t slots_per_key = slots_.size() < kCachedSlots ? 32 : 2;
    if (size_ * slots_per_key > slots_.size()) grow();
  }

 private:
  static constexpr int kFirstBits = 8;
  static constexpr std::size_t kCachedSlots = 16384;

  struct Slot {
    std::uint64_t key = 0;
    int value = kAbsent;
  };

  std::size_t position(std::uint64_t key) const {
    std::size_t at = (key * 0x9E3779B97F4A7C15ULL) >> shift_;
    while (slots_[at].key != key && slots_[at].value != kAbsent) {
      at = (at + 1) & (slots_.size() - 1);
    }
    return at;
  }

  void grow() {
    const std::vector<Slot> old = std::exchange(slots_, std::vector<Slot>(2 * slots_.size()));
    --shift_;
    for (const Slot& slot : old) {
      if (slot.value != kAbsent) slots_[position(slot.key)] = slot;
    }
  }

  std::vector<Slot> slots_ = std::vector<Slot>(std::size_t{1} << kFirstBits);
  std::size_t size_ = 0;
  int shift_ = 64 - kFirstBits;
};

}  // namespace causalmine
