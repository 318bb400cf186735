#include "core/copula/utilities.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/linalg/combinations.h"
#include "core/random/truncated_normal.h"
#include "core/random/variates.h"
#include "core/runtime/pack.h"

namespace causalmine {
namespace {

void remove_overlap(double* row, const double* unit, std::size_t size) {
  const double overlap = std::inner_product(row, row + size, unit, 0.0);
  for (std::size_t k = 0; k < size; ++k) row[k] -= overlap * unit[k];
}

// Takes the span of the rows `banned` out of the rows `targets`.
void project_out(std::vector<double>& rows, std::size_t size, Span banned, Span targets) {
  for (std::size_t b = banned.begin; b < banned.end; ++b) {
    double* unit = &rows[b * size];
    const double scale = 1 / std::sqrt(std::inner_product(unit, unit + size, unit, 0.0));
    for (std::size_t k = 0; k < size; ++k) unit[k] *= scale;
    for (std::size_t later = b + 1; later < banned.end; ++later)
      remove_overlap(&rows[later * size], unit, size);
    for (std::size_t t = targets.begin; t < targets.end; ++t)
      remove_overlap(&rows[t * size], unit, size);
  }
}

}  // namespace

Utilities::Utilities(const Design& design, Simd simd)
    : design_(&design),
      simd_(simd),
      values_(design.utility_count, AlignedVector<float>(design.padded_rows)),
      weights_((design.utility_count + kMostCombinations) * design.stride()) {
  for (const std::size_t node : design.utility_nodes) {
    const Span places = places_of(node);
    for (std::size_t part = 0; part < places.size(); ++part) {
      for (std::size_t row = 0; row < design.rows; ++row) {
        values_[places.begin + part][row] =
            design.margins[node].segment_of[row] == part + 1 ? 1 : -1;
      }
    }
  }
}

Span Utilities::places_of(std::size_t node) const {
  const Span slots = design_->slots[node].latent;
  return {slots.begin + 1 - design_->width(), slots.end + 1 - design_->width()};
}

// In coordinates that whiten the design, the weights are normal around their least-squares values,
// with the covariance I + 11' across a node's utilities. A node has no weights on its own
// indicators, which there is a projection.
void Utilities::redraw_weights(const Covariance& covariance, const std::vector<double>& products,
                               double relaxation, Stream& stream) {
  const std::size_t count = values_.size();
  if (count == 0) return;
  const std::size_t width = design_->width();
  const std::size_t stride = design_->stride();

  std::vector<double> rows(2 * count * width);
  for (const std::size_t node : design_->utility_nodes) {
    const Span places = places_of(node);
    for (std::size_t place = places.begin; place < places.end; ++place) {
      std::copy_n(&products[(width + place) * stride], width, &rows[place * width]);
      rows[(count + place) * width + 1 + design_->slots[node].observed.begin + place -
           places.begin] = 1;
    }
  }

  covariance.whiten_products(rows);
  const double fresh = std::sqrt(1 - relaxation * relaxation);
  for (const std::size_t node : design_->utility_nodes) {
    const Span places = places_of(node);
    draw_normals(simd_, stream, (places.size() + 1) * width, normals_);
    for (std::size_t k = 0; k < places.size() * width; ++k) {
      double& entry = rows[places.begin * width + k];
      entry = (1 - relaxation) * entry + fresh * (normals_[width + k] - normals_[k % width]);
    }
    project_out(rows, width, {count + places.begin, count + places.end}, places);
  }
  rows.resize(count * width);
  covariance.unwhiten_weights(rows);
  for (std::size_t place = 0; place < count; ++place) {
    float* weights = &weights_[place * stride];
    for (std::size_t k = 0; k < width; ++k)
      weights[k] = static_cast<float>(relaxation * weights[k] + rows[place * width + k]);
  }
}

void Utilities::standardise(std::size_t column, double centre, double scale) {
  for (std::size_t row = 0; row < weights_.size(); row += design_->stride()) {
    weights_[row] += static_cast<float>(centre) * weights_[row + column];
    weights_[row + column] *= static_cast<float>(scale);
  }
}

void Utilities::redraw_block(const ColumnPointers<float>& x, Span rows, Stream& stream) {
  AlignedVector<float> means((values_.size() + kMostCombinations) * rows.size());
  for (std::size_t first = 0; first < values_.size(); first += kMostCombinations) {
    combine_columns<kMostCombinations>(
        simd_, x,
        {&weights_[first * x.size()], {0, design_->width()}, rows, &means[first * rows.size()]});
  }
  for (const std::size_t node : design_->utility_nodes) {
    // The other columns have moved since the last draw, and one pass would not forget that.
    for (int pass = places_of(node).size() == 1 ? 1 : 2; pass > 0; --pass)
      redraw_node(node, means.data(), rows, stream);
  }
}

void Utilities::redraw_node(std::size_t node, const float* means, Span rows, Stream& stream) {
  const Span places = places_of(node);
  const Margin& margin = design_->margins[node];
  float levels[kMostTruncatedCells] = {};
  std::copy(&margin.segment_of[rows.begin],
            margin.segment_of.data() + std::min(rows.end, design_->rows), levels);
  float mean[kMostTruncatedCells];
  float lower[kMostTruncatedCells];
  float upper[kMostTruncatedCells];
  const auto rivals = static_cast<float>(places.size());
  for (std::size_t place = places.begin; place < places.end; ++place) {
    dispatch(simd_, [&](auto width) CAUSALMINE_INLINE {
      using F = Pack<float, width>;
      const auto own = static_cast<float>(place - places.begin + 1);
      for (std::size_t at = 0; at < rows.size(); at += F::lanes) {
        F best;
        F residuals;
        for (std::size_t rival = places.begin; rival < places.end; ++rival) {
          if (rival == place) continue;
          const F value = F::load(&values_[rival][rows.begin + at]);
          best = max(best, value);
          residuals += value - F::load(means + rival * rows.size() + at);
        }
        const F level = F::load(levels + at);
        const auto other = (level < own) | (level > own);
        const auto missing = level > rivals;
        (F::load(means + place * rows.size() + at) + residuals / rivals).store(mean + at);
        select(other, -kUnbounded, best).store(lower + at);
        select(other & ~missing, best, kUnbounded).store(upper + at);
      }
    });
    float* values = &values_[place][rows.begin];
    redraw_truncated(simd_,
                     {mean, lower, upper, values, rows.size(), std::sqrt(1 + 1 / rivals), true}, 1,
                     stream);
    std::fill(values + std::min(rows.end, design_->rows) - rows.begin, values + rows.size(), 0.0F);
  }
}

}  // namespace causalmine
