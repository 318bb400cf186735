#include "core/stats/ranks.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <utility>

namespace causalmine {
namespace {

constexpr int kDigitBits = 11;
constexpr int kDigits = 3;
constexpr std::size_t kBuckets = std::size_t{1} << kDigitBits;
constexpr std::size_t kFewestForRadix = 200;

// The high half orders as the value rounded to single precision; the low half is the row.
std::uint64_t sort_key(double value, std::size_t row) {
  constexpr double kLargest = std::numeric_limits<float>::max();
  // Adding zero turns -0 into +0.
  const float rounded = static_cast<float>(std::clamp(value, -kLargest, kLargest)) + 0.0F;
  std::uint32_t bits = 0;
  std::memcpy(&bits, &rounded, sizeof bits);
  bits ^= (0U - (bits >> 31)) | 0x80000000U;
  return std::uint64_t{bits} << 32 | row;
}

std::size_t digit(std::uint64_t key, int place) {
  return (key >> (32 + place * kDigitBits)) & (kBuckets - 1);
}

void radix_sort(std::vector<std::uint64_t>& keys) {
  std::array<std::array<std::uint32_t, kBuckets>, kDigits> counts{};
  for (const std::uint64_t key : keys) {
    ++counts[0][digit(key, 0)];
    ++counts[1][digit(key, 1)];
    ++counts[2][digit(key, 2)];
  }
  std::vector<std::uint64_t> moved(keys.size());
  for (int place = 0; place < kDigits; ++place) {
    auto& next = counts[place];
    if (next[digit(keys[0], place)] == keys.size()) continue;
    std::uint32_t start = 0;
    for (std::uint32_t& count : next) start += std::exchange(count, start);
    for (const std::uint64_t key : keys) moved[next[digit(key, place)]++] = key;
    keys.swap(moved);
  }
}

// Splits a run that single precision could not tell apart.
void settle_run(const NumberColumn& column, std::uint32_t begin, std::uint32_t end,
                Ranking& ranking) {
  const auto less = [&](std::uint32_t a, std::uint32_t b) { return column[a] < column[b]; };
  const auto first = ranking.order.begin();
  if (!std::is_sorted(first + begin, first + end, less)) {
    std::stable_sort(first + begin, first + end, less);
  }
  if (!less(first[begin], first[end - 1])) return;
  for (std::uint32_t at = begin + 1; at < end; ++at) {
    if (less(first[at - 1], first[at])) ranking.tie_ends.push_back(at);
  }
}

}  // namespace

Ranking rank_column(const NumberColumn& column) {
  std::vector<std::uint64_t> keys(column.rows);
  std::uint32_t observed = 0;
  for (std::size_t row = 0; row < column.rows; ++row) {
    const double value = column[row];
    if (!std::isnan(value)) keys[observed++] = sort_key(value, row);
  }
  keys.resize(observed);
  if (observed < kFewestForRadix) {
    std::sort(keys.begin(), keys.end());
  } else {
    radix_sort(keys);
  }

  Ranking ranking;
  ranking.order.resize(observed);
  ranking.tie_ends.reserve(observed);
  std::uint32_t begin = 0;
  for (std::uint32_t end = 1; end <= observed; ++end) {
    ranking.order[end - 1] = static_cast<std::uint32_t>(keys[end - 1]);
    if (end < observed && keys[end] >> 32 == keys[begin] >> 32) continue;
    if (end - begin > 1) settle_run(column, begin, end, ranking);
    ranking.tie_ends.push_back(end);
    begin = end;
  }
  return ranking;
}

}  // namespace causalmine
