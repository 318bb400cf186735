#include "core/rules/cohorts.h"

#include <utility>

namespace causalmine {
namespace {

Bits without(Bits rows, const Bits& others) {
  for (std::size_t word = 0; word < rows.size(); ++word) rows[word] &= ~others[word];
  return rows;
}

// The cases and the others of some rows in each stratum.
class Tabulator {
 public:
  Tabulator(const Table& table, int outcome, const data::Groups& strata)
      : table_(table), outcome_(outcome), strata_(strata) {}

  std::vector<TwoByTwo> tables(const Bits& exposed, const Bits& unexposed) const {
    std::vector<TwoByTwo> tables(strata_.count + 1);
    add(exposed, &TwoByTwo::exposed, tables);
    add(unexposed, &TwoByTwo::unexposed, tables);
    tables[0] = {};
    return tables;
  }

 private:
  void add(const Bits& rows, Arm TwoByTwo::*arm, std::vector<TwoByTwo>& tables) const {
    for_each_bit(rows, [arm, table = tables.data(), stratum = strata_.of_row.data(),
                        weight = table_.weight.data(), outcome = table_.outcome.data(),
                        wanted = outcome_](std::size_t row) {
      (table[stratum[row]].*arm).add(outcome[row] == wanted, weight[row]);
    });
  }

  const Table& table_;
  int outcome_;
  const data::Groups& strata_;
};

// Mantel's test on a single variable's dose. Scores that were fitted to the outcome are the best of
// all contrasts, and so have the degrees of freedom of them all (Scheffe 1953).
double test_dose(const Matcher& matcher, Matching& matching, int variable, const Context& context) {
  const Table& table = matcher.study.table;
  const data::Column& column = table.columns[variable];
  if (column.levels() < 3) return kNotAvailable;
  const std::vector<float>& scores = matching.dose_of_level();
  const data::Groups& strata = matching.strata_of_dose(context);
  // By stratum and then by whether the row is a case: the weight, times 1, the dose and its square.
  using Moments = Pack<double, 32>;
  std::vector<double> powers;
  for (const double dose : scores) powers.insert(powers.end(), {1, dose, dose * dose, 0});
  std::vector<double> moments(8 * (strata.count + 1));
  dispatch(context.simd(), [&](auto) CAUSALMINE_INLINE {
    for_each_level(
        table.codes(variable), {nullptr, 0, table.rows},
        [sum = moments.data(), power = powers.data(), stratum = strata.of_row.data(),
         weight = table.weight.data(), outcome = table.outcome.data(),
         wanted = matcher.outcome.outcome](std::size_t row, int level) CAUSALMINE_INLINE {
          double* own = sum + 8 * std::size_t{stratum[row]} + (outcome[row] == wanted ? 4 : 0);
          (Moments::load(own) + Moments::load(power + 4 * level) * weight[row]).store(own);
        });
  });
  std::vector<DoseSums> sums;
  for (std::size_t at = 8; at < moments.size(); at += 8) {
    const double* others = &moments[at];
    const double* cases = others + 4;
    if (cases[0] == 0) continue;
    sums.push_back({others[0] + cases[0], others[1] + cases[1], others[2] + cases[2], cases[0],
                    cases[0], cases[1]});
  }
  const double statistic = trend_statistic(sums);
  return chi_square_tail(statistic * statistic, column.is_ordered() ? 1 : column.levels() - 1);
}

// The rows by which a pattern's propensity is modelled. A flag's two values share one cohort.
Bits modelled_rows(const Items& items, const std::vector<Item>& pattern, Bits exposed) {
  const bool mirrored = pattern.size() == 1 && pattern[0].value == 0 &&
                        items.table().columns[pattern[0].variable].bins() == 2;
  return mirrored ? without(items.rows_observing({pattern[0].variable}), exposed)
                  : std::move(exposed);
}

void compare_with_neighbours(const Items& items, const Tabulator& tabulator,
                             const std::vector<int>& pattern, double z, PatternTest& test) {
  const int length = static_cast<int>(pattern.size());
  const Bits exposed = items.rows_with(pattern.data(), length);
  for (int part = 0; part < length; ++part) {
    std::vector<int> others = pattern;
    others.erase(others.begin() + part);
    const Item& item = items[pattern[part]];
    const data::Column& column = items.table().columns[item.variable];
    const bool is_middle = column.is_ordered() && item.value > 0 && item.value + 1 < column.bins();
    if (length == 1 && !is_middle) return;
    const Bits rest = items.rows_with(others.data(), length - 1);
    const Bits neighbours = without(rest, exposed);
    if (is_middle) {
      const Bits lower = items.rows_below(item);
      const Bits higher = without(neighbours, lower);
      test.neighbours.push_back(
          {-1, mantel_haenszel(tabulator.tables(exposed, without(neighbours, higher)), z)});
      test.neighbours.push_back({1, mantel_haenszel(tabulator.tables(exposed, higher), z)});
    } else {
      test.neighbours.push_back({0, mantel_haenszel(tabulator.tables(exposed, neighbours), z)});
    }
    if (length == 1) return;
    const Bits neither =
        without(without(items.rows_observing({}), rest), items.rows(pattern[part]));
    test.outside.push_back(mantel_haenszel(tabulator.tables(neighbours, neither), z));
  }
}

}  // namespace

void test_in_cohorts(const Matcher& matcher, const Level& level, const CohortOptions& options,
                     VariableSet& set, const Context& context) {
  const Items& items = matcher.study.items;
  Matching matching(matcher, set.variables, items.rows_observing(set.variables), context);
  const auto pattern_of = [&](std::size_t k) {
    const int* first = level.patterns()[set.tests[k].pattern];
    return std::vector<int>(first, first + level.length);
  };
  const auto rows_of = [&](std::size_t k) {
    return items.rows_with(pattern_of(k).data(), level.length);
  };
  const auto modelled = [&](std::size_t k) {
    return level.length == 1 ? modelled_rows(items, {items[pattern_of(k)[0]]}, rows_of(k))
                             : rows_of(k);
  };
  const bool is_flag = level.length == 1 && items.table().columns[set.variables[0]].bins() == 2;
  for (std::size_t k = 0; k < (is_flag ? 1 : set.tests.size()); ++k) {
    const Tabulator tabulator(items.table(), set.outcome, matching.strata_of(modelled(k), context));
    for (std::size_t t = k; t < (is_flag ? set.tests.size() : k + 1); ++t) {
      const Bits exposed = rows_of(t);
      set.tests[t].estimate = mantel_haenszel(
          tabulator.tables(exposed, without(matching.eligible(), exposed)), options.z);
      if (set.tests[t].estimate.p_value <= options.alpha)
        compare_with_neighbours(items, tabulator, pattern_of(t), options.z, set.tests[t]);
    }
  }
  if (level.length == 1) set.p_dose = test_dose(matcher, matching, set.variables[0], context);
  if (items.table().columns[set.variables[0]].is_ordered()) set.p_trend = set.p_dose;
  set.controls = matched_variables(matching.controls());
  set.required = matching.required();
}

Cohort build_cohort(const Matcher& matcher, const RuleQuestion& question,
                    const CohortOptions& options, const Context& context) {
  const Items& items = matcher.study.items;
  const std::vector<int> variables = question.variables();
  Cohort cohort = open_cohort(items, question, items.rows_observing(variables));
  Matching matching(matcher, variables, cohort.compared, context);
  const Bits modelled = modelled_rows(items, question.exposure, cohort.exposed);
  const Bits unexposed = without(cohort.compared, cohort.exposed);
  const data::Groups& strata = matching.strata_of(modelled, context);
  const auto tables =
      Tabulator(items.table(), matcher.outcome.outcome, strata).tables(cohort.exposed, unexposed);
  cohort.estimate = mantel_haenszel(tables, options.z);
  cohort.stratum_of_row.resize(strata.of_row.size());
  for_each_bit(cohort.compared, [&](std::size_t row) {
    const TwoByTwo& table = tables[strata.of_row[row]];
    if (table.exposed.size() > 0 && table.unexposed.size() > 0)
      cohort.stratum_of_row[row] = strata.of_row[row];
  });

  if (question.outcome != matcher.outcome.outcome) cohort.estimate = cohort.estimate.mirrored();
  cohort.reason = judge_estimate(cohort.estimate, options.alpha);
  if (variables.size() == 1 && question.reference.empty() &&
      items.table().columns[variables[0]].is_ordered())
    cohort.p_trend = test_dose(matcher, matching, variables[0], context);
  cohort.prognostic_score = matching.prognostic_score();
  cohort.propensity_score = matching.propensity_score(modelled, context);
  cohort.controls = matching.controls();
  return cohort;
}

}  // namespace causalmine
