#include "core/rules/outcome_model.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace causalmine {
namespace {

constexpr double kSignalLevel = 0.05;
constexpr double kWeakLevel = 0.1;
constexpr std::size_t kMostWeakPredictors = 40;

// A needless control costs little and a missing one costs a false rule, so the level lets in half
// a needless variable on average, or a twentieth of those selected.
double entry_level(double variables, double selected) {
  return std::min(0.2, std::max(0.5, 0.05 * selected) / variables);
}

// Of twins, the one that the user forces, and then one whose levels are free of any order.
std::vector<int> by_preference(const Table& table) {
  std::vector<int> order(table.size());
  std::iota(order.begin(), order.end(), 0);
  const auto rank = [&](int v) {
    return 2 * static_cast<int>(!table.variables[v].forced()) +
           static_cast<int>(table.variables[v].numeric);
  };
  std::stable_sort(order.begin(), order.end(), [&](int a, int b) { return rank(a) < rank(b); });
  return order;
}

}  // namespace

OutcomeModel::OutcomeModel(const Items& items, int outcome, int tier, const Context& context)
    : items_(&items), outcome_(outcome), tier_(tier), fit_(items.table(), outcome) {
  const Table& table = items.table();
  for (const int variable : by_preference(table)) {
    const std::vector<double>& totals = table.level_total[variable];
    const bool constant = *std::max_element(totals.begin(), totals.end()) == table.total;
    if (!may_control(variable) || constant) continue;
    Logistic::Member& member = fit_.members()[main_of(variable)];
    if (table.variables[variable].forced()) member.in = member.fixed = true;
  }
  auto& members = fit_.members();
  const auto variables = static_cast<double>(members.size());
  for (double level = entry_level(variables, 0);;) {
    for (Logistic::Member& member : members) member.log_level = std::log(level);
    fit_.fit(context);
    const auto selected = std::count_if(members.begin(), members.end(),
                                        [](const Logistic::Member& member) { return member.in; });
    level = entry_level(variables, static_cast<double>(selected));
    const auto would_enter = [&](const Logistic::Member& member) {
      return !member.in && member.log_p < std::log(level) && member.log_p >= member.log_level;
    };
    if (std::none_of(members.begin(), members.end(), would_enter)) break;
  }
  forget_noise(context);
}

// Controls chosen from pure noise give each exposure further chances to look significant, which
// nearly doubles the false alarms. So none is chosen unless something predicts the outcome alone,
// or far beyond doubt together with others.
void OutcomeModel::forget_noise(const Context& context) {
  auto& members = fit_.members();
  const double level = std::log(kSignalLevel / static_cast<double>(members.size() + 1));
  const auto is_signal = [=](const Logistic::Member& member) {
    return member.crude_log_p < level || (member.in && member.log_p < level - std::log(20.0));
  };
  if (std::any_of(members.begin(), members.end(), is_signal)) return;
  for (Logistic::Member& member : members) {
    if (member.fixed) continue;
    member.in = member.offered = false;
    member.only_helps = true;
    std::fill(member.term.coefficients.begin(), member.term.coefficients.end(), 0);
  }
  fit_.fit(context);
}

int OutcomeModel::main_of(int variable) {
  const Table& table = items_->table();
  const auto [place, added] = main_of_twin_.emplace(table.twin[variable], 0);
  if (added) {
    place->second = fit_.add(main_term(table, variable, fit_.events()));
    Logistic::Member& member = fit_.members()[place->second];
    member.offered = may_control(variable);
    member.only_helps = !member.offered;
  }
  return place->second;
}

Pattern OutcomeModel::product_of(const Pattern& pattern) const {
  const Items& items = *items_;
  Pattern product = pattern;
  for (int& item : product) {
    const int variable = items[item].variable;
    const bool two_valued = items.table().variables[variable].items == 2;
    if (two_valued && item > 0 && items[item - 1].variable == variable) --item;
  }
  return product;
}

int OutcomeModel::member_of(const Pattern& product) {
  const auto found = member_of_product_.find(product);
  if (found != member_of_product_.end()) return found->second;
  const Items& items = *items_;
  Bits rows = items.rows_with(nullptr, 0);
  for (const int item : product) {
    // Beside its parts, a product spans the same with an item's opposite, which may be sparser.
    const Word flip = items.total(item) > items.table().total / 2 ? ~Word{0} : 0;
    intersect(rows, items.rows(items.observed(items[item].variable)));
    for (std::size_t word = 0; word < rows.size(); ++word)
      rows[word] &= items.rows(item)[word] ^ flip;
  }
  const int length = static_cast<int>(product.size());
  const int index =
      fit_.add(product_term(items.variables_of(product.data(), length), std::move(rows)));
  fit_.members()[index].offered = false;
  fit_.members()[index].only_helps = true;
  return member_of_product_[product] = index;
}

// The terms beyond which a product must predict the outcome.
std::vector<int> OutcomeModel::helpers_of(const Pattern& product) {
  std::vector<int> helpers;
  for (std::size_t part = 0; part < product.size(); ++part) {
    helpers.push_back(main_of((*items_)[product[part]].variable));
    if (fit_.members()[helpers.back()].term.spline) helpers.push_back(member_of({product[part]}));
    if (product.size() == 2) continue;
    Pattern rest = product;
    rest.erase(rest.begin() + static_cast<std::ptrdiff_t>(part));
    helpers.push_back(member_of(rest));
  }
  return helpers;
}

void OutcomeModel::offer_products(const std::vector<Pattern>& patterns, double level,
                                  const Context& context) {
  if (patterns.empty()) return;
  auto& members = fit_.members();
  for (const Pattern& pattern : patterns) {
    const Pattern product = product_of(pattern);
    const std::vector<int> helpers = helpers_of(product);
    for (const int helper : helpers) members[helper].in = true;
    Logistic::Member& member = members[member_of(product)];
    member.needs = helpers;
    member.offered = true;
    member.only_helps = false;
    member.log_level = std::log(level);
  }
  fit_.fit(context);
  for (Logistic::Member& member : members)
    member.offered = member.offered && !member.term.is_product();
}

bool OutcomeModel::has_product(const Pattern& pattern) const {
  const auto found = member_of_product_.find(product_of(pattern));
  return found != member_of_product_.end() && fit_.members()[found->second].in;
}

void OutcomeModel::drop_barred_products(const Context& context) {
  bool any = false;
  for (Logistic::Member& member : fit_.members()) {
    const std::vector<int>& variables = member.term.variables;
    if (std::all_of(variables.begin(), variables.end(), [&](int v) { return may_control(v); }))
      continue;
    any = any || member.in;
    member.in = false;
    std::fill(member.term.coefficients.begin(), member.term.coefficients.end(), 0);
  }
  if (any) fit_.fit(context);
}

std::vector<OutcomeModel::Predictor> OutcomeModel::predictors() const {
  std::vector<const Logistic::Member*> weak;
  std::vector<Predictor> predictors;
  for (const Logistic::Member& member : fit_.members()) {
    if (member.term.is_product()) continue;
    if (member.in) {
      predictors.push_back({member.term.variables[0], true});
    } else if (member.offered && member.log_p < std::log(kWeakLevel)) {
      weak.push_back(&member);
    }
  }
  std::stable_sort(weak.begin(), weak.end(), [](auto* a, auto* b) { return a->log_p < b->log_p; });
  weak.resize(std::min(weak.size(), kMostWeakPredictors));
  for (const auto* member : weak) predictors.push_back({member->term.variables[0], false});
  return predictors;
}

std::vector<float> OutcomeModel::score_without(const std::vector<int>& variables) const {
  const Table& table = items_->table();
  std::vector<float> score = fit_.score();
  for (const Logistic::Member& member : fit_.members()) {
    const std::vector<int>& own = member.term.variables;
    if (member.in && std::any_of(own.begin(), own.end(),
                                 [&](int v) { return table.twin_among(v, variables); })) {
      member.term.add_effect(table, 0, table.rows, -1, score.data());
    }
  }
  return score;
}

}  // namespace causalmine
