// Chooses the controls of an exposure, and matches on them so that the cohort survives.
#pragma once

#include <map>
#include <vector>

#include "core/rules/outcome_model.h"
#include "core/rules/overlap.h"
#include "core/rules/search.h"
#include "core/rules/strata.h"

namespace causalmine {

struct Matching {
  Strata strata;
  std::vector<Control> controls;
};

class Matcher {
 public:
  // Serves rules whose variables are all among `exposures`.
  Matcher(const OutcomeModel& model, const std::vector<int>& exposures, const Context& context);

  // Matches the rows on which the variables are observed: exactly on all controls where the strata
  // stay large, else on the risk score and on the controls that predict the exposure best.
  Matching match(const std::vector<int>& variables, const Context& context) const;

  // The rows of each stratum that are in the set. The first entry is for the rows left out.
  std::vector<Arm> tabulate(const Strata& strata, const Bits& rows) const;

 private:
  struct Confounder : OutcomeModel::Predictor {
    double explained = 0;  // Of the exposure's variance.
    double priority = 0;
    Control control;
  };
  std::vector<Confounder> confounders_of(const std::vector<int>& variables) const;
  bool match_exactly(const std::vector<Confounder>& confounders, double budget,
                     Strata& strata) const;
  void match_beside_score(std::vector<Confounder>& confounders, double budget, Strata& strata,
                          const Context& context) const;
  void match_on_score(const std::vector<int>& variables, double rows, Strata& strata) const;

  const OutcomeModel* model_;
  const Table* table_;
  std::vector<OutcomeModel::Predictor> predictors_;
  std::map<int, std::vector<Explained>> explained_;
};

std::vector<TwoByTwo> side_by_side(const std::vector<Arm>& exposed, const std::vector<Arm>& both);

}  // namespace causalmine
