// Finds the combinations that are worth a cohort: those whose rows have the outcome more often
// than the model of their parts allows, and not for the sake of a stronger combination.
#pragma once

#include <cstddef>
#include <vector>

#include "core/rules/lattice.h"
#include "core/rules/outcome_model.h"

namespace causalmine {

struct Suspect {
  std::size_t pattern;
  int outcome;
  double z;
  bool explained = false;  // By other combinations.
};

// Screens the level's patterns that have the model's tier, at the p-value `threshold`, and adds
// to the model the products that stand. With two classes, one model serves both.
std::vector<Suspect> screen_combinations(const std::vector<Level>& levels, int length,
                                         double threshold, OutcomeModel& model,
                                         const Context& context);

}  // namespace causalmine
