#include "core/copula/fit.h"

#include <algorithm>
#include <utility>

#include "core/copula/readings.h"

namespace causalmine {
namespace {

constexpr int kMostRuns = 3;

}  // namespace

CopulaFit fit_copula(const Context& context, std::vector<MarginInput> inputs,
                     SamplerOptions options) {
  CopulaFit fit;
  fit.model.nodes.resize(inputs.size());
  for (int run = 1;; ++run) {
    fit.imputations = {};
    const Design design = make_design(context, inputs);
    Posterior posterior = sample_posterior(context, design, options);
    fit.imputations = pool_imputations(
        context, {std::move(posterior.imputations), design.slot_count, design.rows});
    fit.model.table = fit.imputations.view;
    for (std::size_t node = 0; node < inputs.size(); ++node) {
      const Margin& margin = design.margins[node];
      fit.model.nodes[node] = {design.slots[node], margin.as_indicators, margin.as_indicators,
                               false, fit.model.nodes[node].evidence};
      if (run == 1)
        fit.columns.push_back(
            {margin.kind, static_cast<int>(margin.segments.size()), margin.pooled_levels});
    }
    if (run == 1) fit.posterior = std::move(posterior);

    const std::vector<int> categories = weigh_readings(fit.model, context);
    std::size_t width = design.width();
    for (const int node : categories) width += design.margins[node].contrasts.size() - 1;
    if (categories.empty() || run == kMostRuns || !design_fits(design.rows, width)) return fit;
    for (const int node : categories) inputs[node].as_indicators = true;
    // A further run serves only the tests, which do not need every correlation pinned down.
    options.max_sweeps = 0;
  }
}

}  // namespace causalmine
