// Products of up to four columns, each through a step, a hinge or a cubic that is fitted to the
// residuals. They grow as in Friedman's (1991) MARS, from the pairs that model/products.h proposes,
// whose own tables are too coarse for a sharp step and stop at two columns.
#pragma once

#include <cstddef>

#include "core/model/products.h"

namespace causalmine::effects {

// Each product is one column of the design, with the shape `slopes`.
void select_shaped_products(model::Regression& regression, const model::TermStore& store,
                            const model::ProductScan& scan, std::size_t most_columns,
                            const Context& context);

}  // namespace causalmine::effects
