#include "core/rules/matcher.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace causalmine {
namespace {

// Strata of this many rows lose about a twentieth of the information.
constexpr double kRowsPerStratum = 20;
constexpr double kLeastBudget = 16;
constexpr double kMostBudget = 1 << 16;
constexpr int kMostBesideScore = 4;
// Shares of the exposure's variance that a control explains.
constexpr double kWorthMatching = 0.01;
constexpr double kWorthWeakControl = 0.03;
constexpr double kNearCopy = 0.8;
constexpr int kMostLevelsAsCategories = 12;

bool is_fixed_category(const Variable& variable) {
  return variable.control == ControlUse::exactly &&
         (!variable.numeric || variable.levels() <= kMostLevelsAsCategories);
}

// Rows that lack a control match only each other, and stay confounded by it. They are left out if
// that bias, in standard errors, outweighs what they add.
bool must_be_observed(double missing, double bias) {
  return bias * bias > std::clamp(missing / (1 - missing), 0.16, 1.0);
}

}  // namespace

Matcher::Matcher(const OutcomeModel& model, const std::vector<int>& exposures,
                 const Context& context)
    : model_(&model), table_(&model.items().table()), predictors_(model.predictors()) {
  std::vector<int> controls;
  controls.reserve(predictors_.size());
  for (const auto& predictor : predictors_) controls.push_back(predictor.variable);
  auto shares = explained_shares(model, exposures, controls, context);
  for (std::size_t e = 0; e < exposures.size(); ++e)
    explained_[exposures[e]] = std::move(shares[e]);
}

// The best predictors of the exposure come first.
std::vector<Matcher::Confounder> Matcher::confounders_of(const std::vector<int>& variables) const {
  std::vector<Confounder> confounders;
  for (std::size_t p = 0; p < predictors_.size(); ++p) {
    const int control = predictors_[p].variable;
    if (table_->twin_among(control, variables)) continue;
    Explained most;
    for (const int variable : variables) {
      const Explained& own = explained_.at(variable)[p];
      most = {std::max(most.greatest, own.greatest), std::max(most.mean, own.mean),
              std::max(most.bias, own.bias)};
    }
    const double missing = table_->level_total[control][0] / table_->total;
    const double where_observed = std::min(1.0, most.greatest / (1 - missing));
    // A near copy that adds nothing to the model would only hide the exposure.
    const bool worthwhile = most.greatest >= kWorthWeakControl && where_observed <= kNearCopy;
    if (!predictors_[p].selected && !worthwhile) continue;
    const bool observed = must_be_observed(missing, most.bias);
    const double explained = observed ? where_observed : most.greatest;
    confounders.push_back(
        {predictors_[p], explained, explained + most.mean, {{control, -1}, Role::exact, observed}});
  }
  std::stable_sort(
      confounders.begin(), confounders.end(),
      [](const Confounder& a, const Confounder& b) { return a.priority > b.priority; });
  return confounders;
}

bool Matcher::match_exactly(const std::vector<Confounder>& confounders, double budget,
                            Strata& strata) const {
  if (confounders.empty()) return true;
  budget = std::max(budget, static_cast<double>(strata.count));
  // Controls seldom depend on each other so much that most combinations are empty.
  auto combinations = static_cast<double>(strata.count);
  for (const Confounder& confounder : confounders)
    combinations *= table_->variables[confounder.variable].levels();
  if (combinations > 8 * budget) return false;
  Strata finer = strata;
  for (const Confounder& confounder : confounders) {
    const Variable& variable = table_->variables[confounder.variable];
    finer.refine(*table_, confounder.variable, group_levels(variable, variable.levels()));
    if (static_cast<double>(finer.count) > budget) return false;
  }
  strata = std::move(finer);
  return true;
}

// In bands of equal width, narrow enough to leave no confounding that `rows` could show.
void Matcher::match_on_score(const std::vector<int>& variables, double rows, Strata& strata) const {
  const std::vector<float> score = model_->score_without(variables);
  double sum = 0;
  double squares = 0;
  for (std::size_t row = 0; row < score.size(); ++row) {
    const double deviation = score[row] - score[0];
    sum += table_->weight[row] * deviation;
    squares += table_->weight[row] * deviation * deviation;
  }
  const double shift = sum / table_->total;
  const double spread = std::sqrt(std::max(0.0, squares / table_->total - shift * shift));
  const double bands_per_spread = std::clamp(std::cbrt(rows) / 4, 1.0, 64.0);
  const auto scale = static_cast<float>(bands_per_spread / std::clamp(spread, 1e-3, 1.5));
  const auto half = static_cast<float>(std::ceil(10 * bands_per_spread));
  const auto centre = static_cast<float>(score[0] + shift);
  strata.refine(
      static_cast<std::size_t>(2 * half) + 1, [=, of_row = score.data()](std::size_t row) {
        return static_cast<int>(std::clamp((of_row[row] - centre) * scale + half, 0.0F, 2 * half));
      });
}

// Matches on the best predictors of the exposure while there is room, and sets every role.
void Matcher::match_beside_score(std::vector<Confounder>& confounders, double budget,
                                 Strata& strata, const Context& context) const {
  int matched = 0;
  // One copy serves all tries, since fresh memory costs more than the copying on tall data.
  Strata finer({}, 0);
  for (Confounder& confounder : confounders) {
    context.checkpoint();
    Role& role = confounder.control.role = confounder.selected ? Role::score : Role::no_room;
    if (confounder.explained < kWorthMatching || matched == kMostBesideScore) continue;
    // The score cannot stand in for a control that all but fixes the exposure.
    const bool vital = matched == 0 && confounder.explained > kNearCopy;
    const double room =
        vital ? kMostBudget : budget / std::max(1.0, static_cast<double>(strata.count));
    const Variable& variable = table_->variables[confounder.variable];
    const int bands = static_cast<int>(std::min(room, 3 + 60 * confounder.explained));
    const int groups = variable.numeric ? std::min(variable.levels(), bands) : variable.levels();
    if (groups < std::min(2, variable.levels()) || groups > 2 * room) continue;
    finer = strata;
    finer.refine(*table_, confounder.variable, group_levels(variable, groups));
    if (!vital && static_cast<double>(finer.count) > 1.25 * budget) continue;
    std::swap(strata, finer);
    ++matched;
    role = confounder.selected ? Role::coarse_and_score : Role::coarse;
    if (groups == variable.levels()) role = Role::exact;
  }
}

Matching Matcher::match(const std::vector<int>& variables, const Context& context) const {
  const Items& items = model_->items();
  std::vector<Confounder> confounders = confounders_of(variables);
  std::vector<int> observed;
  observed.reserve(variables.size());
  for (const int variable : variables) observed.push_back(items.observed(variable));
  for (const Confounder& confounder : confounders) {
    if (confounder.control.must_be_observed)
      observed.push_back(items.observed(confounder.variable));
  }
  const Patterns eligible = as_patterns(observed, static_cast<int>(observed.size()));
  const std::vector<double> counts = items.count(eligible, context);
  const double rows = std::accumulate(counts.begin(), counts.end(), 0.0);
  // A combination's tests split every stratum again.
  const double per_stratum = kRowsPerStratum * static_cast<double>(variables.size());
  const double budget = std::clamp(rows / per_stratum, kLeastBudget, kMostBudget);
  Matching matching{Strata(items.rows_with(eligible[0], eligible.length), table_->rows), {}};
  Strata& strata = matching.strata;

  std::vector<Confounder> free;
  for (const Confounder& confounder : confounders) {
    const Variable& variable = table_->variables[confounder.variable];
    if (is_fixed_category(variable)) {
      context.checkpoint();
      strata.refine(*table_, confounder.variable, group_levels(variable, variable.levels()));
      matching.controls.push_back(confounder.control);
    } else {
      free.push_back(confounder);
    }
  }
  if (!match_exactly(free, budget, strata)) {
    match_on_score(variables, rows, strata);
    match_beside_score(free, budget, strata, context);
  }
  for (const Confounder& confounder : free) matching.controls.push_back(confounder.control);
  return matching;
}

std::vector<Arm> Matcher::tabulate(const Strata& strata, const Bits& rows) const {
  std::vector<Arm> arms(strata.count + 1);
  for_each_bit(rows,
               [arm = arms.data(), stratum = strata.of_row.data(), weight = table_->weight.data(),
                outcome = table_->outcome.data(), wanted = model_->outcome()](std::size_t row) {
                 arm[stratum[row]].add(outcome[row] == wanted, weight[row]);
               });
  arms[0] = {};
  return arms;
}

std::vector<TwoByTwo> side_by_side(const std::vector<Arm>& exposed, const std::vector<Arm>& both) {
  std::vector<TwoByTwo> tables(exposed.size());
  for (std::size_t s = 0; s < tables.size(); ++s) tables[s] = {exposed[s], both[s] - exposed[s]};
  return tables;
}

}  // namespace causalmine
