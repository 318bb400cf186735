// A deterministic sample of the table's rows, for sums that need not be exact.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <vector>

namespace causalmine {

struct RowSample {
  std::vector<std::uint32_t> rows;
  std::vector<float> mass;
  // What each sampled light row stands for; 0 if every row was taken.
  double quantum = 0;

  // Takes about `target` rows at most, in proportion to their mass. The table's order is that of
  // a hash, so a systematic sample is as good as a random one.
  template <class Mass>
  RowSample(const Mass* of_row, std::size_t size, std::size_t target) {
    if (size > target + target / 2) {
      quantum = std::accumulate(of_row, of_row + size, 0.0) / static_cast<double>(target);
    }
    double owed = quantum / 2;
    for (std::size_t row = 0; row < size; ++row) {
      if (of_row[row] < quantum) {
        if ((owed += of_row[row]) < quantum) continue;
        owed -= quantum;
      }
      rows.push_back(static_cast<std::uint32_t>(row));
      mass.push_back(static_cast<float>(std::max<double>(of_row[row], quantum)));
    }
  }
};

}  // namespace causalmine
