// Each arm's mean outcome in the target population, by targeted maximum likelihood (van der Laan
// and Rubin 2006). It is consistent if either the outcome model or the propensity score is right.
#pragma once

#include "core/effects/weighting.h"

namespace causalmine::effects {

// The values are by arm. For ordered classes they are the shares above each cut, by cut and then
// by arm.
Estimates estimate_means(const Study& study, const model::Regression& outcome_model,
                         const Weighting& weighting, const Spending& spent, const Context& context);

}  // namespace causalmine::effects
