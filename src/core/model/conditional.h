// Conditional logistic regression: the likelihood of which rows of a set are its cases, given how
// many are (Breslow and Day 1980, chapter 7).
#pragma once

#include <cstdint>
#include <vector>

#include "core/data/groups.h"
#include "core/model/family.h"

namespace causalmine::model {

// Weights must be whole numbers. Let the regression absorb the same sets: its information is then
// exact for pairs, and close for larger sets (Hajek 1964).
FamilyPointer conditional_binomial(std::vector<std::uint8_t> is_case, const data::Groups& sets);

}  // namespace causalmine::model
