// A draw of the correlations among all slots: one imputation, plus the sampling noise that even
// complete data would have.
#pragma once

#include <vector>

#include "core/copula/imputations.h"
#include "core/random/stream.h"

namespace causalmine {

// slots x slots, to stand in for the table's mean.
std::vector<double> draw_table(const Imputations& table, std::size_t imputation, Stream& stream,
                               const Context& context);

}  // namespace causalmine
