// How far controls determine exposures. A control can confound only an exposure that it predicts.
#pragma once

#include <vector>

#include "core/rules/items.h"

namespace causalmine {

// The greatest share of the variance of one of an exposure's frequent items that a control
// explains, or 0 where chance could give as much.
struct Explained {
  double share = 0;  // With missing as one more value of the control.
  double where_observed = 0;
};

// By exposure, then by control.
std::vector<std::vector<Explained>> explained_shares(const Items& items,
                                                     const std::vector<int>& exposures,
                                                     const std::vector<int>& controls,
                                                     const Context& context);

}  // namespace causalmine
