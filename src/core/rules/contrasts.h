// Interactions that the outcome model lacks, read from its residuals without refitting it.
#pragma once

#include <cstddef>
#include <vector>

#include "core/rules/lattice.h"
#include "core/rules/outcome_model.h"

namespace causalmine {

// The model's residuals, summed over each pattern's rows.
std::vector<Residual> sum_residuals(const OutcomeModel& model, const Patterns& patterns,
                                    const Context& context);

// For each chosen pattern, the weakest interaction of one item with the rest, in standard errors,
// or 0 if their signs differ.
std::vector<double> weakest_contrasts(const OutcomeModel& model, const Level& level,
                                      const Level& below, const std::vector<std::size_t>& chosen,
                                      const Context& context);

}  // namespace causalmine
