// What a fitted regression says of every row, had it been in another arm.
#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "core/effects/study.h"
#include "core/model/regression.h"

namespace causalmine::effects {

// The regression's design matrix X, with the indicators of its absorbed groups. Vectors are in the
// order of its parameters.
RowValues design_times(const model::Regression& regression, const std::vector<double>& vector,
                       const Context& context);
std::vector<double> design_sums(const model::Regression& regression, const RowValues& values,
                                const Context& context);

class Counterfactual {
 public:
  Counterfactual(const Study& study, const model::Regression& regression, std::size_t arm,
                 const Context& context);

  RowValues eta(const Context& context) const;
  // As design_sums().
  std::vector<double> sums(const RowValues& values, const Context& context) const;

 private:
  const model::Regression& regression_;
  // Only the terms that involve the arm change. `places_` are those of their columns.
  std::vector<std::size_t> places_;
  data::Dataset assigned_;
  std::unique_ptr<model::Design> before_, after_;
};

}  // namespace causalmine::effects
