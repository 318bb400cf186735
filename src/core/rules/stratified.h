// The default method: Mantel-Haenszel tests in matched strata, with the false discovery rate held.
#pragma once

#include "core/rules/search.h"

namespace causalmine {

Search search_stratified(const Items& items, const SearchOptions& options, const Context& context);

// The cohort that the search would build for this rule.
Cohort stratified_cohort(const Items& items, const SearchOptions& options,
                         const RuleQuestion& question, const Context& context);

}  // namespace causalmine
