// Cross-classifications of the rows by the grouped levels of some columns.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/data/dataset.h"

namespace causalmine::data {

struct Axis {
  int column = 0;
  std::vector<std::uint16_t> cell_of_level;
  int cells = 0;
  // Where the column has missing values they are the last cell.
  int observed_cells = 0;
};

// The first axis varies fastest. A grid has at most 65,536 cells, and one if it has no axis.
using Grid = std::vector<Axis>;

std::size_t count_cells(const Grid& grid);

// Each level by itself.
Axis level_axis(const Dataset& data, int column);
// Narrow intervals of an ordered column, which are its levels unless those are too many.
Axis interval_axis(const Dataset& data, int column);
// Each bin by itself. Past `most_cells`, the rarest share the last one.
Axis bin_axis(const Dataset& data, int column, int most_cells = 255);
// Cell 1 is the bin, and cell 0 everything else.
Axis indicator_axis(const Dataset& data, int column, int bin);

// The weight of each cell, and the mean in it of a value that is given by level.
std::vector<double> cell_totals(const Dataset& data, const Axis& axis);
std::vector<double> cell_means(const Dataset& data, const Axis& axis,
                               const std::vector<float>& of_level);

// Some rows of a data set: those listed, or else a range.
struct RowBlock {
  const std::uint32_t* listed = nullptr;
  std::size_t begin = 0, size = 0;
};

// Calls use(i, level) for the i-th row of the block.
template <class Use>
void for_each_level(const Codes& codes, const RowBlock block, const Use use) {
  codes.visit([=](const auto* levels) {
    if (block.listed != nullptr) {
      for (std::size_t i = 0; i < block.size; ++i) use(i, levels[block.listed[block.begin + i]]);
    } else {
#pragma GCC unroll 4
      for (std::size_t i = 0; i < block.size; ++i) use(i, levels[block.begin + i]);
    }
  });
}

}  // namespace causalmine::data
