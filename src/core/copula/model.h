// A fit as the searches see it.
#pragma once

#include <vector>

#include "core/copula/design.h"
#include "core/copula/imputations.h"

namespace causalmine {

// A binary or ordinal variable acts on others either through its latent scale or through its
// observed category. These are its two readings.
struct CopulaNode {
  NodeSlots slots;
  // It entered the sampler as indicators, so its latent slots can only be utilities.
  bool as_indicators = false;
  // The better guess.
  bool observed = false;
  // Whether tests must allow for the other reading too.
  bool undecided = false;
  // For the observed reading over the latent one, as twice a log likelihood ratio.
  double evidence = 0;

  bool has_latent_values() const { return slots.latent.begin != slots.observed.begin; }
  bool has_two_readings() const { return has_latent_values() && !as_indicators; }
  Span reading(bool as_observed) const { return as_observed ? slots.observed : slots.latent; }
  Span reading() const { return reading(observed); }
  // Indicators need none.
  bool has_curve() const { return slots.curve.size() > 0 && (!observed || undecided); }
};

struct CopulaModel {
  Imputations table;
  std::vector<CopulaNode> nodes;
  // Where the order search starts; it may be empty.
  std::vector<int> order;
};

}  // namespace causalmine
