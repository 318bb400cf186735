// Splits strata into subclasses of equal width in a score.
#pragma once

#include <cstddef>
#include <functional>

#include "core/data/groups.h"
#include "core/data/look_up.h"

namespace causalmine {

// Further from 0 than this many widths, scores share a subclass.
inline constexpr float kFurthestSubclass = 4000;

// Writes the score of each row in a block, in widths, so that one subclass is centred on 0.
using BlockScore = std::function<void(const data::RowBlock&, float*)>;

// The numbers of the `parts` may have gaps.
void subclassify(const data::Groups& whole, const BlockScore& score, data::Groups& parts,
                 const Context& context);

}  // namespace causalmine
