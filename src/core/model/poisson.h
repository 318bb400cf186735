// Counts, by the log of their mean.
#pragma once

#include <vector>

#include "core/model/family.h"

namespace causalmine::model {

// A quasi-likelihood with a free dispersion (Wedderburn 1974), so counts may be overdispersed.
FamilyPointer poisson(std::vector<float> counts);

}  // namespace causalmine::model
