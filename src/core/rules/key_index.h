// Numbers distinct keys in the order in which they first appear.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/random/stream.h"

namespace causalmine {

struct MixedHash {
  std::uint64_t operator()(std::uint64_t key) const { return mix_bits(key); }
};

template <class Key = std::uint64_t, class Hash = MixedHash>
class KeyIndex {
 public:
  // No more than `most` distinct keys may be inserted.
  explicit KeyIndex(std::size_t most) {
    std::size_t size = 16;
    while (size < 2 * most) size *= 2;
    slots_.resize(size);
    keys_.reserve(most);
  }

  std::uint32_t insert(const Key& key) {
    std::uint32_t& number = slots_[slot_of(key)];
    if (number == 0) {
      keys_.push_back(key);
      number = static_cast<std::uint32_t>(keys_.size());
    }
    return number - 1;
  }

  // The greatest 32-bit number if the key is absent.
  std::uint32_t find(const Key& key) const { return slots_[slot_of(key)] - 1; }

  void prefetch(const Key& key) const {
    __builtin_prefetch(&slots_[Hash()(key) & (slots_.size() - 1)]);
  }

  const std::vector<Key>& keys() const { return keys_; }

 private:
  std::size_t slot_of(const Key& key) const {
    const std::size_t wrap = slots_.size() - 1;
    std::size_t slot = Hash()(key) & wrap;
    while (slots_[slot] != 0 && !(keys_[slots_[slot] - 1] == key)) slot = (slot + 1) & wrap;
    return slot;
  }

  std::vector<std::uint32_t> slots_;
  std::vector<Key> keys_;
};

}  // namespace causalmine
