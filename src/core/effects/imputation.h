// Multiple imputation of controls by chained equations (van Buuren 2007).
#pragma once

#include <cstdint>
#include <vector>

#include "core/effects/study.h"
#include "core/runtime/context.h"

namespace causalmine::effects {

struct ImputationOptions {
  std::vector<int> columns;
  // The exposure and the outcome, on a scale near 1. Without them the effect would be biased.
  std::vector<std::vector<float>> predictors;
  int count = 0;
  std::uint64_t key = 0;
};

// For each of the columns, and each row that lacks it in turn, the row that lends its value.
using Donors = std::vector<std::vector<std::uint32_t>>;

std::vector<Donors> impute_controls(const Study& study, const ImputationOptions& options,
                                    const Context& context);

}  // namespace causalmine::effects
