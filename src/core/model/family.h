// The likelihood of a response, as a function of its linear predictors. A new kind of outcome is a
// new Family.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "core/runtime/context.h"

namespace causalmine::model {

// Where a likelihood is evaluated. Predictor k of row i is eta[k * rows + i].
struct Point {
  std::size_t rows = 0;
  const double* weight = nullptr;  // Frequencies.
  const float* eta = nullptr;
  const double* extras = nullptr;  // The family's own parameters, such as cut points.
};

// Of the log likelihood, times each row's weight. Each block of `rows` numbers is one entry.
struct Derivatives {
  std::vector<float> gradient;  // By predictor.
  // Minus the second derivative in predictors k and l <= k is block k (k + 1) / 2 + l.
  std::vector<float> information;
  std::vector<double> extra_gradient;
  std::vector<double> extra_information;  // Square.
  std::vector<float> cross_information;   // By extra parameter, with the one predictor.
};

struct Start {
  std::vector<double> intercepts;  // One for each predictor.
  std::vector<double> extras;
};

class Family {
 public:
  virtual ~Family() = default;

  // The fit without terms.
  virtual Start start(const std::vector<double>& weight) const = 0;
  // Fills vectors that have their sizes already. False where the point has no likelihood.
  virtual bool differentiate(const Point& point, Derivatives& out,
                             const Context& context) const = 0;
  virtual double log_likelihood(const Point& point) const = 0;
  // The factor on the inverse information, after `parameters` were fitted.
  virtual double dispersion(const Point& /*point*/, double /*parameters*/) const { return 1; }
  // Whether the information is the same at every point.
  virtual bool is_quadratic() const { return false; }
};

using FamilyPointer = std::shared_ptr<const Family>;

// Least squares. Centre a response that is far from 0, since it is kept in single precision.
FamilyPointer gaussian(std::vector<float> response);
// The logit of 1 against 0.
FamilyPointer binomial(std::vector<std::uint8_t> is_case);
// Logits of the classes 1 to `classes` - 1 against class 0.
FamilyPointer multinomial(std::vector<std::uint16_t> response, int classes);
// Proportional odds (McCullagh 1980): logit P(y > c) = eta - cut[c], with cut[0] = 0 and the other
// cuts as extras. Every class from 0 to `classes` - 1 must occur.
FamilyPointer ordered(std::vector<std::uint16_t> response, int classes);

}  // namespace causalmine::model
