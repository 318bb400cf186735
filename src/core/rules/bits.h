// Sets of table rows, one bit each.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/runtime/simd.h"

namespace causalmine {

using Word = std::uint64_t;
using Bits = std::vector<Word>;

inline std::size_t words_for(std::size_t rows) { return (rows + 63) / 64; }

inline bool has_bit(const Bits& bits, std::size_t row) {
  return ((bits[row / 64] >> (row % 64)) & 1) != 0;
}

inline void intersect(Bits& bits, const Bits& other) {
  for (std::size_t word = 0; word < bits.size(); ++word) bits[word] &= other[word];
}

CAUSALMINE_INLINE inline std::int64_t count_both(const Bits& a, const Bits& b) {
  std::int64_t count = 0;
#pragma GCC unroll 4
  for (std::size_t word = 0; word < a.size(); ++word)
    count += __builtin_popcountll(a[word] & b[word]);
  return count;
}

template <class Visit>
CAUSALMINE_INLINE inline void for_each_bit(Word word, std::size_t first_row, const Visit& visit) {
  for (; word != 0; word &= word - 1) visit(first_row + __builtin_ctzll(word));
}

template <class Visit>
void for_each_bit(const Bits& bits, const Visit& visit) {
  for (std::size_t word = 0; word < bits.size(); ++word) for_each_bit(bits[word], word * 64, visit);
}

}  // namespace causalmine
