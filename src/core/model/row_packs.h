// What the families' vector loops share.
#pragma once

#include <algorithm>
#include <cstddef>

#include "core/data/bundles.h"
#include "core/random/normal_pack.h"
#include "core/runtime/pack.h"

namespace causalmine::model {

// Up to one pack of rows. Lanes past `size` load as 0 and are not stored.
template <int Bytes>
struct RowPack {
  using Floats = Pack<float, Bytes>;
  std::size_t first, size;

  template <class T>
  CAUSALMINE_INLINE Floats load(const T* values) const {
    if (size == Floats::lanes) {
      using Wide __attribute__((vector_size(Floats::lanes * sizeof(T)))) = T;
      Wide wide;
      std::memcpy(&wide, values + first, sizeof wide);
      return Floats(__builtin_convertvector(wide, typename Floats::Vector));
    }
    Floats pack;
    for (std::size_t lane = 0; lane < size; ++lane) pack.v[lane] = values[first + lane];
    return pack;
  }
  CAUSALMINE_INLINE void store(const Floats& pack, float* values) const {
    if (size == Floats::lanes) return pack.store(values + first);
    for (std::size_t lane = 0; lane < size; ++lane) values[first + lane] = pack.v[lane];
  }
};

// Calls kernel(RowPack) under dispatch() for all rows, on the context's threads.
template <class Kernel>
void for_each_pack(std::size_t rows, const Context& context, const Kernel& kernel) {
  constexpr std::size_t kBlockRows = 16384;
  data::sized_for(rows, context)
      .parallel_for((rows + kBlockRows - 1) / kBlockRows, [&](std::size_t block, int) {
        dispatch(context.simd(), [&](auto width) CAUSALMINE_INLINE {
          constexpr std::size_t kLanes = Pack<float, width>::lanes;
          const Kernel local = kernel;
          const std::size_t end = std::min(rows, (block + 1) * kBlockRows);
          std::size_t first = block * kBlockRows;
          for (; first + kLanes <= end; first += kLanes) local(RowPack<width>{first, kLanes});
          if (first < end) local(RowPack<width>{first, end - first});
        });
      });
}

// Kept within what single precision can square.
template <int Bytes>
CAUSALMINE_INLINE inline Floats<Bytes> bounded_exp(const Floats<Bytes>& x) {
  const Floats<Bytes> small = power_of_two(min(magnitude(x), Floats<Bytes>(40)) * -1.44269504F);
  return select(Floats<Bytes>() < x, 1.0F / small, small);
}

}  // namespace causalmine::model
