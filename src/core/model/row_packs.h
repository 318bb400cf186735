// What the families' vector loops share.
#pragma once

#include <algorithm>
#include <cstddef>

#include "core/data/bundles.h"
#include "core/random/normal_pack.h"
#include "core/runtime/row_pack.h"

namespace causalmine::model {

// Calls kernel(RowPack) under dispatch() for all rows, on the context's threads.
template <class Kernel>
void for_each_pack(std::size_t rows, const Context& context, const Kernel& kernel) {
  constexpr std::size_t kBlockRows = 16384;
  data::sized_for(rows, context)
      .parallel_for((rows + kBlockRows - 1) / kBlockRows, [&](std::size_t block, int) {
        causalmine::for_each_pack(block * kBlockRows, std::min(rows, (block + 1) * kBlockRows),
                                  context.simd(), kernel);
      });
}

// Kept within what single precision can square.
template <int Bytes>
CAUSALMINE_INLINE inline Floats<Bytes> bounded_exp(const Floats<Bytes>& x) {
  const Floats<Bytes> small = power_of_two(min(magnitude(x), Floats<Bytes>(40)) * -1.44269504F);
  return select(Floats<Bytes>() < x, 1.0F / small, small);
}

}  // namespace causalmine::model
