// Which disagreements between tests and knowledge are worth a reader's doubt.
#pragma once

#include "core/graph/skeleton.h"

namespace causalmine {

// A test that finds no dependence is weak evidence, and colliders rest on such tests. So an arrow
// of the knowledge is in conflict only if it implies, at one of its unshielded triples, an
// independence that is rejected at `alpha` divided by the number of pairs (Bonferroni).
void drop_weak_conflicts(const PcProblem& problem, SearchResult& result);

}  // namespace causalmine
