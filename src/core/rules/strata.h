// Partitions of the rows into strata that agree on some controls.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/algorithms/key_index.h"
#include "core/rules/bits.h"
#include "core/rules/table.h"

namespace causalmine {

// Strata are numbered from 1 in the order of their first rows. Stratum 0 is the rows left out.
struct Strata {
  std::vector<std::uint32_t> of_row;
  std::size_t count = 1;

  // One stratum, of the rows given.
  Strata(const Bits& members, std::size_t rows) : of_row(rows) {
    for (std::size_t row = 0; row < rows; ++row) of_row[row] = has_bit(members, row) ? 1 : 0;
  }

  // Splits each stratum by group_of(row), which is below `groups`.
  template <class Group>
  void refine(std::size_t groups, const Group& group_of) {
    const std::size_t rows = of_row.size();
    std::uint32_t* stratum = of_row.data();
    if ((count + 1) * groups > 4 * rows + 1024) {
      KeyIndex<> index(rows);
      for (std::size_t row = 0; row < rows; ++row) {
        if (stratum[row] != 0) stratum[row] = index.insert(stratum[row] * groups + group_of(row));
      }
      count = index.size();
      return;
    }
    constexpr std::uint32_t kUnseen = ~0U;
    std::vector<std::uint32_t> renumbered((count + 1) * groups, kUnseen);
    std::fill_n(renumbered.begin(), groups, 0);
    std::uint32_t seen = 0;
    for (std::size_t row = 0; row < rows; ++row) {
      std::uint32_t& number = renumbered[stratum[row] * groups + group_of(row)];
      if (number == kUnseen) number = ++seen;
      stratum[row] = number;
    }
    count = seen;
  }

  void refine(const Table& table, int variable, const std::vector<int>& group_of_level) {
    const int* group = group_of_level.data();
    const int groups = *std::max_element(group_of_level.begin(), group_of_level.end()) + 1;
    table.codes(variable).visit([&](const auto* levels) {
      refine(groups, [=](std::size_t row) { return group[levels[row]]; });
    });
  }
};

// Merges neighbouring levels of a numeric variable into at most `most` groups, from 1; missing
// values stay in group 0. Levels of other variables are never merged.
inline std::vector<int> group_levels(const Variable& variable, int most) {
  const int levels = variable.levels();
  const int groups = variable.numeric ? std::min(most, levels) : levels;
  std::vector<int> group(levels + 1);
  for (int level = 1; level <= levels; ++level) {
    group[level] = static_cast<int>(std::int64_t{level - 1} * groups / levels) + 1;
  }
  return group;
}

}  // namespace causalmine
