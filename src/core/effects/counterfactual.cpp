#include "core/effects/counterfactual.h"

#include <algorithm>

namespace causalmine::effects {

RowValues design_times(const model::Regression& regression, const std::vector<double>& vector,
                       const Context& context) {
  RowValues values(regression.data().rows);
  regression.design().predict(vector.data(), values.data(), context);
  const data::Groups* groups = regression.absorbed();
  for (std::size_t row = 0; groups != nullptr && row < values.size(); ++row)
    values[row] += static_cast<float>(vector[regression.columns() + groups->of_row[row]]);
  return values;
}

std::vector<double> design_sums(const model::Regression& regression, const RowValues& values,
                                const Context& context) {
  std::vector<double> sums = regression.design().sums(values.data(), context);
  sums.resize(regression.parameters().size());
  const data::Groups* groups = regression.absorbed();
  for (std::size_t row = 0; groups != nullptr && row < values.size(); ++row)
    sums[regression.columns() + groups->of_row[row]] += values[row];
  return sums;
}

Counterfactual::Counterfactual(const Study& study, const model::Regression& regression,
                               std::size_t arm, const Context& context)
    : regression_(regression) {
  assigned_.rows = study.data.rows;
  assigned_.columns.resize(study.data.columns.size());
  model::Terms changed;
  for (std::size_t t = 0; t < regression.terms().size(); ++t) {
    const model::TermPointer& term = regression.terms()[t];
    const std::vector<int>& columns = term->key.columns;
    if (std::count(columns.begin(), columns.end(), study.controls()) == 0) continue;
    changed.push_back(term);
    for (const int column : columns) assigned_.columns[column] = study.data.columns[column];
    for (int j = 0; j < term->columns; ++j) places_.push_back(regression.place(t) + j);
  }
  assigned_.columns.back().codes.write(
      [&](auto* codes) { std::fill_n(codes, assigned_.rows, arm + 1); });
  const data::RowBlock all{nullptr, 0, assigned_.rows};
  before_ = std::make_unique<model::Design>(study.data, changed, all, context);
  after_ = std::make_unique<model::Design>(assigned_, changed, all, context);
}

RowValues Counterfactual::eta(const Context& context) const {
  std::vector<double> coefficients;
  coefficients.reserve(places_.size());
  for (const std::size_t place : places_) coefficients.push_back(regression_.parameters()[place]);
  RowValues eta(assigned_.rows), own(assigned_.rows);
  after_->predict(coefficients.data(), eta.data(), context);
  before_->predict(coefficients.data(), own.data(), context);
  for (std::size_t row = 0; row < eta.size(); ++row)
    eta[row] = regression_.eta()[row] + (eta[row] - own[row]);
  return eta;
}

std::vector<double> Counterfactual::sums(const RowValues& values, const Context& context) const {
  std::vector<double> sums = design_sums(regression_, values, context);
  const std::vector<double> changed = after_->sums(values.data(), context);
  for (std::size_t j = 0; j < places_.size(); ++j) sums[places_[j]] = changed[j];
  return sums;
}

}  // namespace causalmine::effects
