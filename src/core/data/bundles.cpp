#include "core/data/bundles.h"

#include <cmath>

namespace causalmine::data {
namespace {

constexpr std::size_t kBlockRows = 8192;

// The table of two bundles stays in the first cache, and has far fewer cells than rows.
std::size_t most_cells(std::size_t rows) {
  return std::min<std::size_t>(64, static_cast<std::size_t>(std::sqrt(rows / 4.0)));
}

std::size_t count_blocks(std::size_t rows) { return (rows + kBlockRows - 1) / kBlockRows; }

}  // namespace

Bundles::Bundles(const Dataset& data, const std::vector<Source>& sources, const RowBlock& chosen,
                 const Context& context)
    : rows_(chosen.size), grids_(sources.size()) {
  for (std::size_t grid = 0; grid < grids_; ++grid) {
    const std::size_t cells = count_cells(*sources[grid].grid);
    if (bundles_.empty() || sources[grid].scale != bundles_.back().scale ||
        (bundles_.back().cells > 1 && bundles_.back().cells * cells > most_cells(rows_))) {
      bundles_.emplace_back().scale = sources[grid].scale;
    }
    bundles_.back().members.push_back({grid, cells, {}});
    bundles_.back().cells *= cells;
  }
  sized_for(rows_ * grids_, context).parallel_for(bundles_.size(), [&](std::size_t index, int) {
    Bundle& bundle = bundles_[index];
    bundle.codes = CodeVector(rows_, bundle.cells - 1);
    std::size_t stride = 1;
    for (Member& member : bundle.members) {
      context.checkpoint();
      member.cell_of_code.resize(bundle.cells);
      for (std::size_t code = 0; code < bundle.cells; ++code) {
        member.cell_of_code[code] = code / stride % member.cells;
      }
      bundle.codes.write(
          [&](auto* codes) { add_cells(data, *sources[member.grid].grid, chosen, stride, codes); });
      stride *= member.cells;
    }
  });
}

void Bundles::add_effects(const std::vector<std::vector<double>>& effects, float* out,
                          const Context& context) const {
  std::vector<std::vector<float>> of_code;
  of_code.reserve(bundles_.size());
  for (const Bundle& bundle : bundles_) {
    std::vector<float>& table = of_code.emplace_back(bundle.cells);
    for (const Member& member : bundle.members) {
      for (std::size_t code = 0; code < bundle.cells; ++code) {
        table[code] += static_cast<float>(effects[member.grid][member.cell_of_code[code]]);
      }
    }
  }
  sized_for(rows_ * bundles_.size(), context)
      .parallel_for(count_blocks(rows_), [&](std::size_t task, int) {
        const std::size_t begin = task * kBlockRows;
        const RowBlock block{nullptr, begin, std::min(kBlockRows, rows_ - begin)};
        float* to = out + begin;
        for (std::size_t index = 0; index < bundles_.size(); ++index) {
          const float* effect = of_code[index].data();
          const Codes codes = bundles_[index].codes.view();
          if (bundles_[index].scale == nullptr) {
            for_each_level(codes, block, [=](std::size_t i, int code) { to[i] += effect[code]; });
          } else {
            for_each_level(codes, block,
                           [=, scale = bundles_[index].scale + begin](std::size_t i, int code) {
                             to[i] += effect[code] * scale[i];
                           });
          }
        }
      });
}

}  // namespace causalmine::data
