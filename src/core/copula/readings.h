// Whether each binary or ordinal variable acts through its latent scale or its observed category.
//
// The two readings fit any one effect equally well. They differ in whether the variable separates
// its neighbours, so the evidence is counted over the pairs of its neighbours in a quick graph.
#pragma once

#include "core/copula/model.h"

namespace causalmine {

// Also keeps the order of the last quick graph.
void choose_readings(CopulaModel& model, const Context& context);

}  // namespace causalmine
