// The distinct values of a numeric column, and how often each occurs.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <vector>

#include "core/runtime/context.h"

namespace causalmine {

// One of `real` and `whole` is set. NaN and the least integer are missing.
struct Numbers {
  const double* real = nullptr;
  const int* whole = nullptr;
  std::size_t size = 0;

  double operator[](std::size_t row) const {
    if (real != nullptr) return real[row];
    return whole[row] == std::numeric_limits<int>::min() ? std::numeric_limits<double>::quiet_NaN()
                                                         : whole[row];
  }

  template <class Visit>
  void for_each(const Context& context, const Visit& visit) const {
    const Numbers self = *this;
    for (std::size_t begin = 0; begin < self.size; begin += kRowsPerCheckpoint) {
      context.checkpoint();
      const std::size_t end = std::min(self.size, begin + kRowsPerCheckpoint);
      for (std::size_t row = begin; row < end; ++row) visit(row, self[row]);
    }
  }

  static constexpr std::size_t kRowsPerCheckpoint = 1 << 18;
};

struct Tally {
  std::vector<double> values;  // Increasing.
  std::vector<double> before;  // The weight below each value, and last the total.

  double weight(std::size_t begin, std::size_t end) const { return before[end] - before[begin]; }
};

// `weights` may be null.
Tally tally_numbers(const Numbers& numbers, const double* weights, const Context& context);

}  // namespace causalmine
