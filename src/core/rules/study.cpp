#include "core/rules/study.h"

#include <algorithm>
#include <utility>

namespace causalmine {

Subsample::Subsample(const Table& table, const Bits& eligible, std::size_t target,
                     const Context& context) {
  data::Sample sample(
      table.rows,
      [&, weight = table.weight.data()](std::size_t row) {
        return weight[row] * static_cast<int>(has_bit(eligible, row));
      },
      target);
  rows = sample.rows;
  data = table.subset(std::move(sample), context);
}

Study::Study(const Items& items, const Context& context)
    : items(items), table(items.table()), ties(find_ties(table, context)), terms(table) {
  const auto is_idle = [&](int v) {
    return !table.variables[v].exposure && table.variables[v].control == ControlUse::never;
  };
  const auto is_moot = [&](const data::Tie& tie) {
    return std::any_of(tie.columns.begin(), tie.columns.end(), is_idle);
  };
  ties.erase(std::remove_if(ties.begin(), ties.end(), is_moot), ties.end());
}

model::Adjustment Study::adjustment(int tier, std::size_t affordable) const {
  model::Adjustment adjustment{{}, {}, affordable};
  for (int v = 0; v < table.size(); ++v) {
    if (!table.variables[v].may_control(tier)) continue;
    adjustment.columns.push_back(v);
    if (table.variables[v].forced()) adjustment.forced.push_back(v);
  }
  return adjustment;
}

std::vector<int> Study::excluded_by(const std::vector<int>& exposures) const {
  std::vector<int> excluded = exposures;
  for (const int exposure : exposures) {
    for (const int tied : tied_to(ties, exposure)) excluded.push_back(tied);
  }
  return excluded;
}

std::size_t Study::propensity_rows() const { return std::max<std::size_t>(8192, table.rows / 32); }

model::Terms terms_without(model::Terms terms, const std::vector<int>& columns) {
  const auto is_out = [&](const model::TermPointer& term) { return involves(*term, columns); };
  terms.erase(std::remove_if(terms.begin(), terms.end(), is_out), terms.end());
  return terms;
}

std::vector<int> columns_without(std::vector<int> columns, const std::vector<int>& others) {
  const auto is_out = [&](int column) { return contains(others, column); };
  columns.erase(std::remove_if(columns.begin(), columns.end(), is_out), columns.end());
  return columns;
}

model::Adjustment adjustment_without(const model::Adjustment& adjustment,
                                     const std::vector<int>& columns) {
  return {columns_without(adjustment.columns, columns), columns_without(adjustment.forced, columns),
          adjustment.affordable};
}

}  // namespace causalmine
