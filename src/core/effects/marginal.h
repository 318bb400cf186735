// The marginal effects of an exposure that has arms.
#pragma once

#include <vector>

#include "core/effects/survival.h"

namespace causalmine::effects {

struct MarginalOptions {
  Target target = Target::all;
  double horizon = 0;  // Of a restricted mean time.
};

struct MarginalEffects {
  Estimates estimates;  // As arm_means.h or survival.h give them.
  Curves curves;
  Weighting weighting;
  std::vector<Balance> balance;
  ChosenTerms terms;
};

MarginalEffects estimate_marginal(const Study& study, const MarginalOptions& options,
                                  const Context& context);

}  // namespace causalmine::effects
