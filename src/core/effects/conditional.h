// Effects that are coefficients of a regression: slopes, and effects within strata. The controls
// enter by every term that predicts the exposure or the outcome, so that a linear model's
// coefficient is consistent if either set of terms is right (Robinson 1988).
#pragma once

#include <vector>

#include "core/effects/study.h"
#include "core/runtime/context.h"

namespace causalmine::effects {

// Columns with a number for each row, on a scale near 1.
using Basis = std::vector<std::vector<float>>;

struct ConditionalOptions {
  // The exposure's indicators or its values, and then any other basis of it, such as a spline.
  std::vector<Basis> bases;
  data::Groups sets;  // Without rows, there are none.
};

struct ConditionalEffects {
  std::vector<Estimates> of_basis;
  // For each column of the first basis, the share of its variance that the controls and sets leave.
  std::vector<double> free_share;
  ChosenTerms terms;
};

// The outcome's model is linear, except that it is Cox's for survival, and within sets a
// conditional logistic or a Poisson one where the outcome is binary or a count.
ConditionalEffects estimate_conditional(const Study& study, const ConditionalOptions& options,
                                        const Context& context);

}  // namespace causalmine::effects
