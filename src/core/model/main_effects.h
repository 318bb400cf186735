// Which columns a regression adjusts for, and how flexibly.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "core/model/selection.h"

namespace causalmine::model {

// The columns of the design that the data can afford: one for ten rows (Harrell, Lee and Mark
// 1996). Of a yes/no response with the share p of cases, 4 p (1 - p) of the rows count.
std::size_t affordable_columns(double rows);

// The most columns that selection may bring a regression to.
std::size_t most_selected_columns(std::size_t affordable);

// Whether a column's values are too many for indicators, so that they can only be absorbed.
bool has_many_levels(const data::Column& column, std::size_t affordable);

// A curve or the levels of every column, if that is affordable. Failing that, lines for curves.
// Failing that too, only the simplest terms of the `forced` ones.
struct Adjustment {
  std::vector<int> columns, forced;
  std::size_t affordable = 0;
};
Terms affordable_terms(const TermStore& store, const Adjustment& adjustment);

// The score test of a main effect against what the regression has for its column. It ignores the
// other terms, and so is conservative. Each column proposes its best shape, if that passes the
// level.
std::vector<Proposal> score_main_effects(const Regression& regression, const TermStore& store,
                                         const Adjustment& adjustment, double log_level,
                                         const Context& context);

// Brings in the columns that predict the response, and finer shapes where those do.
void select_main_effects(Regression& regression, const TermStore& store,
                         const Adjustment& adjustment, const Context& context);

// Absorbs the forced factors of many levels, or else the one with the most, and returns them. No
// test could show that such a factor is too weak to confound.
std::vector<int> absorb_finest_factor(Regression& regression, const TermStore& store,
                                      const Adjustment& adjustment);

// The column of many levels, not yet `absorbed`, within which the residuals are most clearly
// correlated, by the score test of Commenges and Jacqmin (1994). It is two-sided, since sets that
// were matched on the response give a negative correlation.
std::optional<int> find_clustering_column(const Regression& regression, const TermStore& store,
                                          const Adjustment& adjustment,
                                          const std::vector<int>& absorbed, const Context& context);

// Absorbs such columns in turn. `absorbed` lists what the regression absorbs already, and grows.
void absorb_many_levels(Regression& regression, const TermStore& store,
                        const Adjustment& adjustment, std::vector<int>& absorbed,
                        const Context& context);

data::Groups cross_classify(const data::Dataset& data, const std::vector<int>& columns);

}  // namespace causalmine::model
