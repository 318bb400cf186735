// Sums over the cells of many grids, and over the cells of each pair of them. Small grids share one
// code a row, so that one pass over the rows serves them all.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/data/grid.h"
#include "core/runtime/context.h"

namespace causalmine::data {

// For work on fewer cells than this, threads cost more than they save.
inline Context sized_for(std::size_t cells, const Context& context) {
  return cells < 60'000 ? context.with_threads(1) : context;
}

class Bundles {
 public:
  struct Source {
    const Grid* grid = nullptr;
    // If given, one number for each of the chosen rows, by which its values are multiplied.
    const float* scale = nullptr;
  };

  Bundles() = default;
  Bundles(const Dataset& data, const std::vector<Source>& sources, const RowBlock& chosen,
          const Context& context);

  // Adds effects[grid][cell] to each row's `out`.
  void add_effects(const std::vector<std::vector<double>>& effects, float* out,
                   const Context& context) const;

  // By grid and cell, the sum of value(row).
  template <class Cell, class Value>
  std::vector<std::vector<Cell>> sum_cells(const Value& value, const Context& context) const;

  // Calls visit(a, b, table, slot) for each pair of grids with b <= a and `from` <= a, on any
  // thread. table[i * cells of b + j] is the sum of value(row) over cell i of a and cell j of b.
  template <class Cell, class Value, class Visit>
  void for_each_table(const Value& value, std::size_t from, const Visit& visit,
                      const Context& context) const;

 private:
  struct Member {
    std::size_t grid = 0, cells = 0;
    std::vector<std::uint16_t> cell_of_code;
  };
  // Bundles hold runs of the grids, in order.
  struct Bundle {
    std::vector<Member> members;
    std::size_t cells = 1;
    CodeVector codes;
    const float* scale = nullptr;
  };
  template <class Cell>
  struct Scratch {
    std::vector<Cell> joint, half, table;
  };

  template <class Cell, class Value>
  std::vector<Cell> sum_bundle(const Bundle& bundle, const Value& value) const;
  template <class Cell, class Value>
  void tabulate(const Bundle& a, const Bundle& b, const Value& value,
                std::vector<Cell>& joint) const;
  template <class Cell, class Visit>
  static void split(const Bundle& a, const Bundle& b, Scratch<Cell>& scratch, const Visit& visit);

  std::size_t rows_ = 0, grids_ = 0;
  std::vector<Bundle> bundles_;
};

template <class Cell, class Value>
std::vector<Cell> Bundles::sum_bundle(const Bundle& bundle, const Value& value) const {
  // Several copies, so that rows of one cell do not wait for each other.
  constexpr std::size_t kCopies = 4;
  std::vector<Cell> copies(bundle.cells * kCopies);
  bundle.codes.view().visit(
      [value, sum = copies.data(), rows = rows_, scale = bundle.scale](const auto* codes) {
        if (scale != nullptr) {
          for (std::size_t row = 0; row < rows; ++row) {
            sum[codes[row] * kCopies + row % kCopies] += value(row) * Cell(scale[row]);
          }
          return;
        }
#pragma GCC unroll 4
        for (std::size_t row = 0; row < rows; ++row) {
          sum[codes[row] * kCopies + row % kCopies] += value(row);
        }
      });
  std::vector<Cell> sums(bundle.cells);
  for (std::size_t at = 0; at < copies.size(); ++at) sums[at / kCopies] += copies[at];
  return sums;
}

template <class Cell, class Value>
std::vector<std::vector<Cell>> Bundles::sum_cells(const Value& value,
                                                  const Context& context) const {
  std::vector<std::vector<Cell>> sums(grids_);
  sized_for(rows_ * bundles_.size(), context)
      .parallel_for(bundles_.size(), [&](std::size_t index, int) {
        const std::vector<Cell> of_code = sum_bundle<Cell>(bundles_[index], value);
        for (const Member& member : bundles_[index].members) {
          sums[member.grid].resize(member.cells);
          for (std::size_t code = 0; code < of_code.size(); ++code) {
            sums[member.grid][member.cell_of_code[code]] += of_code[code];
          }
        }
      });
  return sums;
}

template <class Cell, class Value>
void Bundles::tabulate(const Bundle& a, const Bundle& b, const Value& value,
                       std::vector<Cell>& joint) const {
  joint.assign(a.cells * b.cells, Cell());
  a.codes.view().visit([&](const auto* first) {
    b.codes.view().visit([value, first, cell = joint.data(), rows = rows_, width = b.cells,
                          one = a.scale, other = b.scale](const auto* second) {
      if (one == nullptr && other == nullptr) {
#pragma GCC unroll 4
        for (std::size_t row = 0; row < rows; ++row) {
          cell[first[row] * width + second[row]] += value(row);
        }
        return;
      }
      for (std::size_t row = 0; row < rows; ++row) {
        const double scale =
            (one != nullptr ? one[row] : 1.0) * (other != nullptr ? other[row] : 1.0);
        cell[first[row] * width + second[row]] += value(row) * Cell(scale);
      }
    });
  });
}

// From the table of two bundles to those of their members.
template <class Cell, class Visit>
void Bundles::split(const Bundle& a, const Bundle& b, Scratch<Cell>& scratch, const Visit& visit) {
  for (const Member& first : a.members) {
    const Cell* half = scratch.joint.data();
    if (a.members.size() > 1) {
      scratch.half.assign(first.cells * b.cells, Cell());
      for (std::size_t code = 0; code < a.cells; ++code) {
        Cell* to = &scratch.half[first.cell_of_code[code] * b.cells];
        for (std::size_t j = 0; j < b.cells; ++j) to[j] += half[code * b.cells + j];
      }
      half = scratch.half.data();
    }
    for (const Member& second : b.members) {
      if (second.grid > first.grid) break;
      if (b.members.size() > 1) {
        scratch.table.assign(first.cells * second.cells, Cell());
        for (std::size_t code = 0; code < b.cells; ++code) {
          Cell* to = &scratch.table[second.cell_of_code[code]];
          for (std::size_t i = 0; i < first.cells; ++i)
            to[i * second.cells] += half[i * b.cells + code];
        }
      }
      visit(first.grid, second.grid, b.members.size() > 1 ? scratch.table.data() : half);
    }
  }
}

template <class Cell, class Value, class Visit>
void Bundles::for_each_table(const Value& value, std::size_t from, const Visit& visit,
                             const Context& context) const {
  const std::size_t count = bundles_.size();
  const auto is_wanted = [=](const Bundle& bundle) { return bundle.members.back().grid >= from; };
  const std::size_t wanted = std::count_if(bundles_.begin(), bundles_.end(), is_wanted);
  std::vector<Scratch<Cell>> scratch(context.threads());
  // Two tasks for each bundle, so that a single new one is shared out too. The longest go first.
  sized_for(rows_ * wanted * count / 2, context)
      .parallel_for(2 * wanted, [&](std::size_t task, int slot) {
        const std::size_t a = count - 1 - task / 2;
        for (std::size_t b = task % 2; b <= a; b += 2) {
          context.checkpoint();
          tabulate(bundles_[a], bundles_[b], value, scratch[slot].joint);
          split(bundles_[a], bundles_[b], scratch[slot],
                [&](std::size_t first, std::size_t second, const Cell* table) {
                  if (first >= from) visit(first, second, table, slot);
                });
        }
      });
}

}  // namespace causalmine::data
