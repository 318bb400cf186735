// The distinct values of a numeric column, and how often each occurs.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

#include "core/runtime/context.h"
#include "core/stats/ranks.h"

namespace causalmine {

inline constexpr std::size_t kRowsPerCheckpoint = 1 << 18;

// Calls visit(row, value), with NaN for a missing value.
template <class Visit>
void for_each_number(const NumberColumn numbers, const Context& context, const Visit& visit) {
  for (std::size_t begin = 0; begin < numbers.rows; begin += kRowsPerCheckpoint) {
    context.checkpoint();
    const std::size_t end = std::min(numbers.rows, begin + kRowsPerCheckpoint);
    for (std::size_t row = begin; row < end; ++row) visit(row, numbers[row]);
  }
}

struct Tally {
  std::vector<double> values;  // Increasing.
  std::vector<double> before;  // The weight below each value, and last the total.

  double weight(std::size_t begin, std::size_t end) const { return before[end] - before[begin]; }
};

// `weights` may be null.
Tally tally_numbers(const NumberColumn& numbers, const double* weights, const Context& context);

}  // namespace causalmine
