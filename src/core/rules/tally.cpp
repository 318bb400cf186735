#include "core/rules/tally.h"

#include <cstdint>
#include <cstring>

#include "core/rules/key_index.h"
#include "core/rules/radix_sort.h"

namespace causalmine {
namespace {

constexpr std::size_t kMostHashedValues = 4096;
constexpr std::uint64_t kSignBit = 1ULL << 63;

// Keys compare as the numbers do.
std::uint64_t to_key(double value) {
  value += 0.0;  // Turns -0 into 0.
  std::uint64_t bits = 0;
  std::memcpy(&bits, &value, sizeof bits);
  return (bits & kSignBit) != 0 ? ~bits : bits | kSignBit;
}

double from_key(std::uint64_t key) {
  key = (key & kSignBit) != 0 ? key & ~kSignBit : ~key;
  double value = 0;
  std::memcpy(&value, &key, sizeof value);
  return value;
}

struct Counted {
  std::uint64_t key;
  double count;
  double weight() const { return count; }
};

struct Single {
  std::uint64_t key;
  static double weight() { return 1; }
};

template <class Entry>
Tally merge_entries(std::vector<Entry>& entries, const Context& context) {
  radix_sort(
      entries, [](const Entry& entry) { return entry.key; }, context);
  Tally tally;
  tally.values.reserve(entries.size());
  tally.before.reserve(entries.size() + 1);
  double total = 0;
  for (std::size_t i = 0; i < entries.size(); total += entries[i++].weight()) {
    if (i > 0 && entries[i].key == entries[i - 1].key) continue;
    tally.values.push_back(from_key(entries[i].key));
    tally.before.push_back(total);
  }
  tally.before.push_back(total);
  return tally;
}

// Returns false as soon as the values prove too many.
bool count_few_values(const NumberColumn& numbers, const double* weights,
                      std::vector<Counted>& counted, const Context& context) {
  KeyIndex<> index(std::min(numbers.rows, kMostHashedValues));
  for (std::size_t row = 0; row < numbers.rows; ++row) {
    if (row % kRowsPerCheckpoint == 0) context.checkpoint();
    const double value = numbers[row];
    if (std::isnan(value)) continue;
    const std::size_t id = index.insert(to_key(value));
    if (id == counted.size()) counted.push_back({to_key(value), 0});
    counted[id].count += weights == nullptr ? 1 : weights[row];
    if (counted.size() == kMostHashedValues) return false;
  }
  return true;
}

template <class Entry, class Make>
Tally tally_by_sorting(const NumberColumn& numbers, const Make& make, const Context& context) {
  std::vector<Entry> entries;
  entries.reserve(numbers.rows);
  for_each_number(numbers, context, [&](std::size_t row, double value) {
    if (!std::isnan(value)) entries.push_back(make(row, to_key(value)));
  });
  return merge_entries(entries, context);
}

}  // namespace

Tally tally_numbers(const NumberColumn& numbers, const double* weights, const Context& context) {
  std::vector<Counted> counted;
  if (count_few_values(numbers, weights, counted, context)) return merge_entries(counted, context);
  if (weights == nullptr) {
    return tally_by_sorting<Single>(
        numbers, [](std::size_t, std::uint64_t key) { return Single{key}; }, context);
  }
  const auto weighted = [=](std::size_t row, std::uint64_t key) {
    return Counted{key, weights[row]};
  };
  return tally_by_sorting<Counted>(numbers, weighted, context);
}

}  // namespace causalmine
