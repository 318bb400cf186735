#include "core/order/cells.h"

#include "core/runtime/pack.h"

namespace causalmine {

void TableCells::reset(std::size_t rows) {
  rows_ = rows;
  bound_ = 1;
  cells_.assign(padded_for_packs(rows), 0);
}

void TableCells::cross(LevelCodes column) {
  dispatch(simd_,
           [cells = cells_.data(), size = cells_.size(), codes = column.codes,
            levels = static_cast<std::uint32_t>(column.levels)](auto /*width*/) CAUSALMINE_INLINE {
             // The compiler widens bytes well only in a plain loop of a fixed length.
             constexpr std::size_t kRows = padded_for_packs(1);
             for (std::size_t at = 0; at < size; at += kRows) {
               std::uint8_t own[kRows];
               std::memcpy(own, codes + at, kRows);
               for (std::size_t k = 0; k < kRows; ++k)
                 cells[at + k] = cells[at + k] * levels + own[k];
             }
           });
  bound_ *= column.levels;
  if (bound_ > rows_) drop_empty();
}

void TableCells::drop_empty() {
  numbers_.assign(bound_, 0);
  bound_ = 0;
  for (std::size_t row = 0; row < rows_; ++row) {
    std::uint32_t& number = numbers_[cells_[row]];
    if (number == 0) number = static_cast<std::uint32_t>(++bound_);
    cells_[row] = number - 1;
  }
}

}  // namespace causalmine
