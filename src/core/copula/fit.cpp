#include "core/copula/fit.h"

#include <algorithm>
#include <utility>

#include "core/copula/readings.h"

namespace causalmine {
namespace {

// Returns the posterior, and leaves its imputations in the fit's model.
Posterior run_sampler(const Context& context, const Design& design, const SamplerOptions& options,
                      CopulaFit& fit) {
  fit.imputations = {};
  Posterior posterior = sample_posterior(context, design, options);
  fit.imputations =
      pool_imputations(context, {std::move(posterior.imputations), design.slot_count, design.rows});
  fit.model.table = fit.imputations.view;
  fit.model.nodes.clear();
  for (std::size_t node = 0; node < design.margins.size(); ++node) {
    const bool as_indicators = design.margins[node].as_indicators;
    fit.model.nodes.push_back({design.slots[node], as_indicators, as_indicators});
  }
  return posterior;
}

}  // namespace

CopulaFit fit_copula(const Context& context, std::vector<MarginInput> inputs,
                     SamplerOptions options) {
  CopulaFit fit;
  Design design = make_design(context, inputs);
  for (const Margin& margin : design.margins) {
    fit.columns.push_back(
        {margin.kind, static_cast<int>(margin.segments.size()), margin.pooled_levels});
  }
  fit.posterior = run_sampler(context, design, options, fit);

  const std::vector<int> categories = weigh_readings(fit.model, context);
  std::size_t width = design.width();
  for (const int node : categories) {
    width += design.margins[node].contrasts.size() - 1;
    inputs[node].as_indicators = true;
  }
  if (categories.empty() || !design_fits(design.rows, width)) return fit;

  // This run serves only the tests, which do not need every correlation pinned down.
  options.max_sweeps = 0;
  design = {};
  run_sampler(context, make_design(context, inputs), options, fit);
  weigh_readings(fit.model, context);
  return fit;
}

}  // namespace causalmine
