// Whether each binary or ordinal variable acts through its latent scale or its observed category.
//
// The two readings fit any one effect equally well. They differ in whether the variable separates
// its neighbours, so the evidence is counted over the pairs of its neighbours in a quick graph.
#pragma once

#include <vector>

#include "core/copula/model.h"

namespace causalmine {

// Returns the latent nodes that the data would rather read as observed. Sets the evidence of all
// latent nodes and whether they are undecided, and keeps the order of the last quick graph.
std::vector<int> weigh_readings(CopulaModel& model, const Context& context);

}  // namespace causalmine
