// The order search's score on a copula fit. An imputed value carries less information than a
// measured one, so each edge's penalty grows with the inflation of its pair's variance.
#pragma once

#include "core/copula/model.h"
#include "core/order/order_search.h"

namespace causalmine {

// Each node in its better reading. `multiple` scales the penalty of BIC. The inflation of a pair
// is taken given the parents that the two have in `dag`, which may be empty.
ScoreModel copula_score(const CopulaModel& model, double multiple, const OrderedDag& dag,
                        const Context& context);

// Puts the correlations of another draw of the same model into a score.
void set_correlations(ScoreModel& score, const CopulaModel& model);

}  // namespace causalmine
