// The information matrix of a logistic regression on sparse terms.
#pragma once

#include <vector>

#include "core/rules/row_sample.h"
#include "core/rules/stepwise.h"
#include "core/rules/terms.h"

namespace causalmine {

// The intercept comes first, then the terms' columns, then a row of zeros for select_blocks().
Triangle information_matrix(const Table& table, const std::vector<const Term*>& terms,
                            const RowSample& sample, const Context& context);

}  // namespace causalmine
