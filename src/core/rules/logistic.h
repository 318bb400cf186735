// A logistic regression of one class against the rest, which chooses among the terms it is given.
#pragma once

#include <cstddef>
#include <vector>

#include "core/rules/stepwise.h"
#include "core/rules/terms.h"

namespace causalmine {

class Logistic {
 public:
  // A term with the state of its selection. `needs` counts terms here.
  struct Member : Block {
    Term term;
    bool offered = true;  // It may enter if it is out.
    std::vector<Residual> column_sums;
    double crude_log_p = 1;  // Before any term was fitted; positive until then.
  };

  Logistic(const Table& table, int outcome);

  // Returns its place in members().
  int add(Term term);
  std::vector<Member>& members() { return members_; }
  const std::vector<Member>& members() const { return members_; }

  // Alternates Newton steps with selection until both have settled.
  void fit(const Context& context);

  // The log odds, by row.
  const std::vector<float>& score() const { return score_; }
  const Residuals& residuals() const { return residuals_; }
  // The rows of the rarer side.
  double events() const { return events_; }

 private:
  double evaluate(const Context& context);
  std::vector<int> choose_pool(bool everything, const Context& context);
  Triangle build_system(const std::vector<int>& pool, const Context& context);
  std::vector<double> coefficients(const std::vector<int>& pool) const;
  bool move_towards(const std::vector<int>& pool, const std::vector<double>& target,
                    double allowance, const Context& context);
  bool step(const std::vector<int>& pool, int round, const Context& context);

  const Table* table_;
  int outcome_;
  double events_;
  double intercept_;
  std::vector<Member> members_;
  std::vector<float> score_;
  Residuals residuals_;
  Residual total_;
  double deviance_ = 0;
  bool fitted_ = false;
};

}  // namespace causalmine
