// What predicts the outcome. Its variables are the controls, and its log odds the risk score.
#pragma once

#include <map>
#include <vector>

#include "core/rules/items.h"
#include "core/rules/logistic.h"

namespace causalmine {

// Some items, in increasing order.
using Pattern = std::vector<int>;

class OutcomeModel {
 public:
  struct Predictor {
    int variable;
    bool selected;
  };

  // Selects among the variables that may control an exposure of this tier.
  OutcomeModel(const Items& items, int outcome, int tier, const Context& context);

  // Lets the products of these patterns compete for a place at the p-value `level`.
  void offer_products(const std::vector<Pattern>& patterns, double level, const Context& context);
  // Patterns that differ only in the values of two-valued variables have the same product.
  Pattern product_of(const Pattern& pattern) const;
  bool has_product(const Pattern& pattern) const;
  // Products of variables that may not be controls were let in only to compete.
  void drop_barred_products(const Context& context);

  // The selected variables, and those others that predict the outcome weakly.
  std::vector<Predictor> predictors() const;
  // The log odds of each row, without the terms of these variables and their twins.
  std::vector<float> score_without(const std::vector<int>& variables) const;

  const Items& items() const { return *items_; }
  const std::vector<float>& score() const { return fit_.score(); }
  const Residuals& residuals() const { return fit_.residuals(); }
  int outcome() const { return outcome_; }
  int tier() const { return tier_; }
  bool may_control(int variable) const {
    return items_->table().variables[variable].may_control(tier_);
  }

 private:
  void forget_noise(const Context& context);
  int main_of(int variable);
  int member_of(const Pattern& product);
  std::vector<int> helpers_of(const Pattern& product);

  const Items* items_;
  int outcome_, tier_;
  Logistic fit_;
  std::map<int, int> main_of_twin_;
  std::map<Pattern, int> member_of_product_;
};

}  // namespace causalmine
