#include "core/rules/stratified.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "core/rules/matcher.h"
#include "core/rules/synergy.h"
#include "core/rules/verdicts.h"

namespace causalmine {
namespace {

// The candidates that share their variables, and therefore their strata.
using Groups = std::map<std::vector<int>, std::vector<Finding>>;

// With two classes, one model and one test serve both.
int modelled_class(const Table& table, int outcome) { return table.classes == 2 ? 1 : outcome; }

std::vector<Level> walk(const Items& items, const SearchOptions& options, const Context& context) {
  const auto await_screen = [](Level& level) {
    if (level.length == 1) return;
    std::replace(level.reasons.begin(), level.reasons.end(), Reason::not_significant,
                 Reason::no_synergy);
  };
  return walk_lattice(items, {options.walk.max_length, 1}, await_screen, context);
}

// Earliest first. Exposures without a tier may be controlled for anything, so they come last.
std::vector<int> exposure_tiers(const Table& table) {
  std::set<int> distinct;
  for (const Variable& variable : table.variables) {
    if (variable.exposure) distinct.insert(variable.tier);
  }
  std::vector<int> tiers(distinct.begin(), distinct.end());
  if (distinct.count(0) != 0) std::rotate(tiers.begin(), tiers.begin() + 1, tiers.end());
  return tiers;
}

// Calls use(model, groups) with the model of each tier and the combinations that passed its screen.
template <class Use>
void for_each_model(const Items& items, std::vector<Level>& levels, int outcome, double alpha,
                    const Context& context, const Use& use) {
  std::vector<std::vector<Pattern>> inherited(levels.size() + 1);
  for (const int tier : exposure_tiers(items.table())) {
    context.begin_phase("Choosing controls", 1);
    OutcomeModel model(items, outcome, tier, context);
    Groups groups;
    for (int length = 2; length <= static_cast<int>(levels.size()); ++length) {
      Level& level = levels[length - 1];
      // As lenient as the final test, in which the four cells of an interaction count together.
      const double threshold =
          std::min(0.01, 4 * alpha * share_of_alpha(length) / std::max(1.0, count_tests(level)));
      model.offer_products(inherited[length], threshold, context);
      for (const Suspect& suspect :
           screen_combinations(levels, length, threshold, model, context)) {
        const int* first = level.patterns()[suspect.pattern];
        const Pattern pattern(first, first + length);
        if (model.has_product(pattern)) inherited[length].push_back(pattern);
        if (suspect.explained) {
          level.reasons[level.candidate(suspect.pattern, suspect.outcome)] =
              Reason::explained_by_others;
        } else {
          groups[items.variables_of(first, length)].push_back(
              {length, suspect.pattern, suspect.outcome, {}, kNotAvailable, {}});
        }
      }
    }
    model.drop_barred_products(context);
    use(model, groups);
  }
}

void add_singles(const OutcomeModel& model, const Level& level, Groups& groups) {
  const Table& table = model.items().table();
  for (std::size_t pattern = 0; pattern < level.size(); ++pattern) {
    const int variable = model.items()[level.items[pattern]].variable;
    if (table.variables[variable].tier != model.tier()) continue;
    for (int outcome = 0; outcome < table.classes; ++outcome) {
      if (modelled_class(table, outcome) == model.outcome() &&
          level.live[level.candidate(pattern, outcome)] != 0) {
        groups[{variable}].push_back({1, pattern, outcome, {}, kNotAvailable, {}});
      }
    }
  }
}

std::vector<Arm> minus(std::vector<Arm> arms, const std::vector<Arm>& others) {
  for (std::size_t s = 0; s < arms.size(); ++s) arms[s] = arms[s] - others[s];
  return arms;
}

// Tests the candidates of one group.
class GroupTest {
 public:
  GroupTest(const OutcomeModel& model, const Matcher& matcher, Matching matching, double z)
      : model_(model),
        matcher_(matcher),
        matching_(std::move(matching)),
        z_(z),
        all_(tabulate({})) {}

  Tested test(const Finding& finding, const Pattern& pattern) {
    Tested tested{finding, 0, {}, false};
    const bool mirrored = finding.outcome != model_.outcome();
    if (pattern != last_pattern_) {
      exposed_ = tabulate(last_pattern_ = pattern);
      estimate_ = mantel_haenszel(side_by_side(exposed_, all_), z_);
    }
    const auto orient = [=](const Estimate& estimate) {
      return mirrored ? estimate.mirrored() : estimate;
    };
    tested.finding.estimate = orient(estimate_);
    tested.finding.blockers = Blockers(matched_variables(matching_.controls));
    for (std::size_t left_out = 0; pattern.size() > 1 && left_out < pattern.size(); ++left_out) {
      Pattern others = pattern;
      others.erase(others.begin() + static_cast<std::ptrdiff_t>(left_out));
      const std::vector<Arm> rest = tabulate(others);
      const std::vector<Arm> item = tabulate({pattern[left_out]});
      const auto without_item = side_by_side(minus(rest, exposed_), minus(all_, item));
      const double synergy = compare_odds_ratios(side_by_side(exposed_, item), without_item);
      const double p = normal_two_sided_p(std::max(0.0, mirrored ? -synergy : synergy));
      tested.synergy_p = std::max(tested.synergy_p, p);
      tested.parts.push_back({orient(mantel_haenszel(side_by_side(exposed_, rest), z_)),
                              orient(mantel_haenszel(without_item, z_))});
    }
    return tested;
  }

 private:
  std::vector<Arm> tabulate(const Pattern& pattern) const {
    const int length = static_cast<int>(pattern.size());
    return matcher_.tabulate(matching_.strata, model_.items().rows_with(pattern.data(), length));
  }

  const OutcomeModel& model_;
  const Matcher& matcher_;
  Matching matching_;
  double z_;
  std::vector<Arm> all_, exposed_;
  Pattern last_pattern_;
  Estimate estimate_;
};

void test_groups(const OutcomeModel& model, const Groups& groups, const std::vector<Level>& levels,
                 double z, std::vector<Tested>& tested, const Context& context) {
  std::set<int> exposures;
  std::vector<const Groups::value_type*> tasks;
  for (const auto& group : groups) {
    exposures.insert(group.first.begin(), group.first.end());
    tasks.push_back(&group);
  }
  const Matcher matcher(model, {exposures.begin(), exposures.end()}, context);
  std::vector<std::vector<Tested>> results(tasks.size());
  context.begin_phase("Testing cohorts", 2 * tasks.size());
  context.parallel_for(tasks.size(), [&](std::size_t task, int) {
    const auto& [variables, findings] = *tasks[task];
    GroupTest group(model, matcher, matcher.match(variables, context.with_threads(1)), z);
    for (const Finding& finding : findings) {
      context.checkpoint();
      const int* first = levels[finding.length - 1].patterns()[finding.pattern];
      results[task].push_back(group.test(finding, {first, first + finding.length}));
      const Level& level = levels[finding.length - 1];
      results[task].back().holds_every_case =
          level.counts[level.candidate(finding.pattern, finding.outcome)] ==
          model.items().table().class_total[finding.outcome];
    }
    context.advance();
  });
  for (auto& result : results) std::move(result.begin(), result.end(), std::back_inserter(tested));
}

void list_other_variables(const OutcomeModel& model, const std::vector<int>& own,
                          std::vector<Control>& controls) {
  const Table& table = model.items().table();
  std::vector<bool> listed(table.size());
  for (const Control& control : controls) listed[control.item.variable] = true;
  const std::vector<int> matched = matched_variables(controls);
  for (int variable = 0; variable < table.size(); ++variable) {
    if (listed[variable]) continue;
    Role role = role_by_design(table, variable, own, model.tier()).value_or(Role::irrelevant);
    if (role != Role::own && table.twin_among(variable, own)) role = Role::twin;
    if (role == Role::irrelevant && table.twin_among(variable, matched))
      role = Role::twin_of_control;
    controls.push_back({{variable, -1}, role, false});
  }
}

Cohort build_cohort(const OutcomeModel& model, const RuleQuestion& question,
                    const SearchOptions& options, const Context& context) {
  const std::vector<int> variables = question.variables();
  const Matcher matcher(model, variables, context);
  Matching matching = matcher.match(variables, context);
  Cohort cohort = open_cohort(model.items(), question, model.items().rows_observing(variables));
  const auto tables = side_by_side(matcher.tabulate(matching.strata, cohort.exposed),
                                   matcher.tabulate(matching.strata, cohort.compared));
  cohort.estimate = mantel_haenszel(tables, options.z());
  if (question.outcome != model.outcome()) cohort.estimate = cohort.estimate.mirrored();
  cohort.reason = judge_estimate(cohort.estimate, options.alpha);
  cohort.stratum_of_row = std::move(matching.strata.of_row);
  for (std::size_t row = 0; row < cohort.stratum_of_row.size(); ++row) {
    const TwoByTwo& table = tables[cohort.stratum_of_row[row]];
    if (!has_bit(cohort.compared, row) || table.exposed.size() == 0 ||
        table.unexposed.size() == 0) {
      cohort.stratum_of_row[row] = 0;
    }
  }
  cohort.risk_score = model.score_without(variables);
  cohort.controls = std::move(matching.controls);
  list_other_variables(model, variables, cohort.controls);
  return cohort;
}

}  // namespace

Search search_stratified(const Items& items, const SearchOptions& options, const Context& context) {
  Search search{walk(items, options, context), {}};
  if (count_tests(search.levels[0]) == 0) return search;
  std::vector<Tested> tested;
  for (int outcome = modelled_class(items.table(), 0); outcome < items.table().classes; ++outcome) {
    for_each_model(items, search.levels, outcome, options.alpha, context,
                   [&](const OutcomeModel& model, Groups& groups) {
                     add_singles(model, search.levels[0], groups);
                     test_groups(model, groups, search.levels, options.z(), tested, context);
                   });
  }
  reach_verdicts(items, tested, options.alpha, search);
  return search;
}

Cohort stratified_cohort(const Items& items, const SearchOptions& options,
                         const RuleQuestion& question, const Context& context) {
  std::vector<Level> levels = walk(items, options, context);
  const int tier = earliest_tier(items.table(), question.variables());
  Cohort cohort;
  for_each_model(items, levels, modelled_class(items.table(), question.outcome), options.alpha,
                 context, [&](const OutcomeModel& model, const Groups&) {
                   if (model.tier() == tier)
                     cohort = build_cohort(model, question, options, context);
                 });
  return cohort;
}

}  // namespace causalmine
