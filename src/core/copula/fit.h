// From columns to the posterior of the copula and the model that the searches use.
#pragma once

#include <vector>

#include "core/copula/model.h"
#include "core/copula/sampler.h"

namespace causalmine {

struct ColumnReport {
  MarginKind kind = MarginKind::continuous;
  int levels = 0;
  int pooled_levels = 0;
};

struct CopulaFit {
  std::vector<ColumnReport> columns;
  // With every ordered column on a latent scale.
  Posterior posterior;
  StoredImputations imputations;
  // Its table points into `imputations`.
  CopulaModel model;
};

// Where an ordered column turns out to act through its category, its effects were imputed from the
// wrong cause. The sampler then runs again for the model's sake, with that column as indicators.
CopulaFit fit_copula(const Context& context, std::vector<MarginInput> inputs,
                     SamplerOptions options);

}  // namespace causalmine
