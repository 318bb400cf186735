// What one column says about its latent values.
#pragma once

#include <cstdint>
#include <vector>

#include "core/stats/ranks.h"

namespace causalmine {

enum class MarginKind { continuous, binary, ordinal, tied, unordered };

struct MarginInput {
  NumberColumn values;
  bool unordered = false;
  // For a binary or ordinal column that acts through its category.
  bool as_indicators = false;
};

// A stretch of the latent scale. The cells of a tied segment share one value and may lie anywhere
// in it; the others keep their relative places, which their normal scores give.
struct Segment {
  bool tied = false;
  std::uint32_t count = 0;
};

struct Margin {
  MarginKind kind = MarginKind::continuous;
  // Whether it enters the design as its contrasts, as every unordered column does.
  bool as_indicators = false;
  std::size_t missing = 0;
  // For an unordered column, its levels after the rare ones were pooled.
  std::vector<Segment> segments;
  int pooled_levels = 0;
  // The ends of the segments at the start of a chain; infinite beyond a tied first or last one.
  std::vector<double> knots;
  // Per row. A missing value has the segment segments.size() and the score 0.
  std::vector<std::uint8_t> segment_of;
  std::vector<float> scores;
  // Functions of the category, one value per segment, that are centred and orthonormal over the
  // observed rows. Empty for continuous and tied columns.
  std::vector<std::vector<float>> contrasts;
};

// The column must have two distinct values or more.
Margin read_margin(const MarginInput& input, const Context& context);

}  // namespace causalmine
