// Runs the chains until they have converged.
#pragma once

#include <cstdint>
#include <vector>

#include "core/copula/design.h"
#include "core/copula/diagnostics.h"

namespace causalmine {

struct SamplerOptions {
  std::size_t chains = 0;
  std::size_t warmup = 0;
  // Kept per chain, however long it runs.
  std::size_t draws = 0;
  // Per chain, after the warm-up.
  std::size_t max_sweeps = 0;
  std::uint64_t key = 0;
};

struct Posterior {
  // The variables that have a latent scale. A draw is the packed triangle of their correlations.
  std::vector<std::size_t> ranked_nodes;
  ChainDraws draws;
  DrawSummary summary;
  // From Chain::imputation(), for some of the draws. Just one if nothing is imputed.
  std::vector<Draw> imputations;
  // Per chain, after the warm-up.
  std::size_t sweeps = 0;
  bool converged = false;
  // No chain was needed.
  bool exact = false;
};

// Each time the chains fail the check of convergence, their length and thinning double.
Posterior sample_posterior(const Context& context, const Design& design,
                           const SamplerOptions& options);

}  // namespace causalmine
