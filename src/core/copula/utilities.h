// A multinomial probit for each variable that enters the design as indicators.
//
// Indicators are not linear in their causes. That does no harm beside a continuous or latent
// variable, but two sets of indicators with a common cause would seem dependent. So each level but
// the first also gets a utility, less the first level's, that is linear in all other variables; the
// highest is the level observed. Utilities only follow the chain and never act on it.
#pragma once

#include <vector>

#include "core/copula/covariance.h"
#include "core/copula/design.h"
#include "core/random/stream.h"

namespace causalmine {

class Utilities {
 public:
  Utilities(const Design& design, Simd simd);

  // One column per utility, in the order of their slots.
  const std::vector<AlignedVector<float>>& values() const { return values_; }

  // `products` has a row for every utility after those of the design.
  void redraw_weights(const Covariance& covariance, const std::vector<double>& products,
                      double relaxation, Stream& stream);
  // Follows LatentColumn::standardise().
  void standardise(std::size_t column, double centre, double scale);
  // `x` holds the design's columns and then the utilities. Blocks may be drawn at the same time.
  void redraw_block(const ColumnPointers<float>& x, Span rows, Stream& stream);

 private:
  void redraw_node(std::size_t node, const float* means, Span rows, Stream& stream);
  // The places of a node's utilities in values_.
  Span places_of(std::size_t node) const;

  const Design* design_;
  Simd simd_;
  std::vector<AlignedVector<float>> values_;
  // A row per utility, laid out as combine_columns() needs.
  std::vector<float> weights_;
  std::vector<float> normals_;
};

}  // namespace causalmine
