// Weighted sums of columns, in vector instructions.
#pragma once

#include "core/linalg/cross_product.h"

namespace causalmine {

// Output c is the sum over k in `columns` of weights[c * x.size() + k] * x[k], on `rows`.
struct Combinations {
  const float* weights = nullptr;
  Span columns;
  // Its size is padded for packs.
  Span rows;
  // Holds the outputs one after another.
  float* sums = nullptr;
  bool add_to_sums = false;
};

// Outputs that share their loads are each twice as fast.
constexpr std::size_t kMostCombinations = 4;

// Count is 1 or kMostCombinations.
template <std::size_t Count>
void combine_columns(Simd simd, const ColumnPointers<float>& x, const Combinations& job);

}  // namespace causalmine
