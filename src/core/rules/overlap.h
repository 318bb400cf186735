// How far controls determine exposures. A control can confound only an exposure that it predicts.
#pragma once

#include <vector>

#include "core/rules/outcome_model.h"

namespace causalmine {

// All are 0 where chance could give as much. Missing is one more value of the control.
struct Explained {
  // Of the variance of the exposure's frequent items, the greatest and the mean share.
  double greatest = 0, mean = 0;
  // In standard errors, the most that the rows lacking the control would add to an item's test.
  double bias = 0;
};

// By exposure, then by control. Rows count by the information that they hold on the outcome, so
// that those which never have it, such as children in a study of wages, do not decide.
std::vector<std::vector<Explained>> explained_shares(const OutcomeModel& model,
                                                     const std::vector<int>& exposures,
                                                     const std::vector<int>& controls,
                                                     const Context& context);

}  // namespace causalmine
