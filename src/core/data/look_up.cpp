#include "core/data/look_up.h"

#include <algorithm>

#include "core/runtime/row_pack.h"

namespace causalmine::data {
namespace {

// From two packs of values. Codes count modulo their number.
template <int Bytes>
CAUSALMINE_INLINE inline Pack<float, Bytes> permute(const float* values,
                                                    const Pack<std::int32_t, Bytes>& codes) {
  using Floats = Pack<float, Bytes>;
#ifdef __clang__
  Floats picked;
  for (int lane = 0; lane < Floats::lanes; ++lane)
    picked.v[lane] = values[codes.v[lane] & (2 * Floats::lanes - 1)];
  return picked;
#else
  return Floats(
      __builtin_shuffle(Floats::load(values).v, Floats::load(values + Floats::lanes).v, codes.v));
#endif
}

// Past this many codes, picking from registers is slower than loading one value at a time.
std::size_t most_permuted(Simd simd) {
  return simd == Simd::avx512 ? 256 : simd == Simd::avx2 ? 32 : 0;
}

}  // namespace

void LookUp::add(const Codes& codes, const RowBlock& block, const float* scale, float* out,
                 Simd simd) const {
  const float* values = values_.data();
  if (codes.wide || codes_ > most_permuted(simd)) {
    if (scale == nullptr) {
      for_each_level(codes, block, [=](std::size_t i, int code) { out[i] += values[code]; });
    } else {
      for_each_level(codes, block,
                     [=](std::size_t i, int code) { out[i] += values[code] * scale[i]; });
    }
    return;
  }
  std::uint8_t gathered[kLookUpRows];
  const std::uint8_t* bytes = gathered;
  if (block.listed != nullptr) {
    for_each_level(codes, block, [to = gathered](std::size_t i, int code) { to[i] = code; });
  } else {
    bytes = static_cast<const std::uint8_t*>(codes.data) + block.begin;
  }
  for_each_pack(
      0, block.size, simd,
      [=, count = static_cast<int>(codes_)](const auto rows) CAUSALMINE_INLINE {
        constexpr int kAtOnce = 2 * decltype(rows)::Floats::lanes;
        const auto own = rows.load_integers(bytes);
        auto picked = permute(values, own);
        for (int first = kAtOnce; first < count; first += kAtOnce) {
          picked.v = own.v < first ? picked.v : permute(values + first, own).v;
        }
        rows.store(rows.load(out) + (scale == nullptr ? picked : picked * rows.load(scale)), out);
      });
}

void CellFinder::add_grid(const Grid& grid) {
  for (const Axis& axis : grid) {
    columns_.push_back(axis.column);
    offsets_.emplace_back(axis.cell_of_level.size(),
                          [&](std::size_t level) { return axis.cell_of_level[level] * cells_; });
    cells_ *= axis.cells;
  }
}

template <class Code>
void CellFinder::find(const Dataset& data, const RowBlock& block, Code* cells, Simd simd) const {
  float sums[kLookUpRows];
  std::fill_n(sums, block.size, 0);
  for (std::size_t k = 0; k < columns_.size(); ++k)
    offsets_[k].add(data.codes(columns_[k]), block, nullptr, sums, simd);
  for_each_pack(0, block.size, simd, [cells, from = sums](const auto rows) CAUSALMINE_INLINE {
    const auto whole = rows.load(from).template convert<std::int32_t>();
    rows.store(whole, cells);
  });
}

template void CellFinder::find(const Dataset&, const RowBlock&, std::uint8_t*, Simd) const;
template void CellFinder::find(const Dataset&, const RowBlock&, std::uint16_t*, Simd) const;

}  // namespace causalmine::data
