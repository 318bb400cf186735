// Each arm's survival curve in the target population, by augmented inverse weighting for both the
// exposure and the censoring (Hubbard, van der Laan and Robins 2000). It is consistent if the model
// of the outcome is right, or if those of the exposure and the censoring both are.
#pragma once

#include <vector>

#include "core/effects/weighting.h"

namespace causalmine::effects {

struct Curves {
  std::vector<double> time;
  std::vector<std::vector<double>> survival;  // By arm, then by time. NaN past the arm's follow-up.
};

// Cox models, of which only the relative hazards are used: each arm has its own baseline.
struct HazardModels {
  const model::Regression& of_outcome;
  const model::Regression& of_censoring;
  Spending spent;
};

struct SurvivalEstimates {
  // Each arm's mean time up to the horizon, and then each log hazard ratio against arm 0. That is
  // what a Cox model of the arms alone would find on these curves.
  Estimates estimates;
  Curves curves;
};

SurvivalEstimates estimate_survival(const Study& study, const HazardModels& models,
                                    const Weighting& weighting, double horizon,
                                    const Context& context);

}  // namespace causalmine::effects
