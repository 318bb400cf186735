// Sorting by a 64-bit key, in time linear in the size and with checkpoints.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <vector>

#include "core/runtime/context.h"

namespace causalmine {

inline constexpr std::size_t kMostInserted = 12;

template <class T, class Key>
void insertion_sort(T* data, std::size_t size, const Key& key) {
  for (std::size_t i = 1; i < size; ++i) {
    const T moved = data[i];
    std::size_t place = i;
    for (; place > 0 && key(moved) < key(data[place - 1]); --place) data[place] = data[place - 1];
    data[place] = moved;
  }
}

// Splits on the highest bits in which the keys differ, so it adapts to any distribution.
template <class T, class Key>
void radix_sort(T* data, T* spare, std::size_t size, const Key& key, const Context& context) {
  if (size <= kMostInserted) {
    insertion_sort(data, size, key);
    return;
  }
  context.checkpoint();
  std::uint64_t least = key(data[0]);
  std::uint64_t greatest = least;
  for (std::size_t i = 1; i < size; ++i) {
    least = std::min(least, key(data[i]));
    greatest = std::max(greatest, key(data[i]));
  }
  if (least == greatest) return;
  const std::size_t buckets = std::min<std::size_t>(size, size > (1 << 18) ? 1 << 14 : 1 << 16);
  int shift = 0;
  while (((greatest - least) >> shift) >= buckets) ++shift;
  std::vector<std::uint32_t> next(buckets + 1);
  for (std::size_t i = 0; i < size; ++i) ++next[((key(data[i]) - least) >> shift) + 1];
  std::partial_sum(next.begin(), next.end(), next.begin());
  for (std::size_t i = 0; i < size; ++i) spare[next[(key(data[i]) - least) >> shift]++] = data[i];
  std::copy_n(spare, size, data);
  // Small buckets are left to one pass over all, which has no branch for each to mispredict.
  std::size_t begin = 0;
  for (std::size_t bucket = 0; bucket < buckets; begin = next[bucket++]) {
    const std::size_t members = next[bucket] - begin;
    if (members > kMostInserted) radix_sort(data + begin, spare, members, key, context);
  }
  insertion_sort(data, size, key);
}

template <class T, class Key>
void radix_sort(std::vector<T>& data, const Key& key, const Context& context) {
  std::vector<T> spare(data.size());
  radix_sort(data.data(), spare.data(), data.size(), key, context);
}

}  // namespace causalmine
