#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/model/family.h"

namespace causalmine::model {
namespace {

class Gaussian final : public Family {
 public:
  explicit Gaussian(std::vector<float> response) : response_(std::move(response)) {}

  Start start(const std::vector<double>& weight) const override {
    return {{std::inner_product(weight.begin(), weight.end(), response_.begin(), 0.0) /
             std::accumulate(weight.begin(), weight.end(), 0.0)},
            {}};
  }

  bool differentiate(const Point& point, Derivatives& out, const Context& context) const override {
    context.for_each_index(point.rows, [point, y = response_.data(), gradient = out.gradient.data(),
                                        information = out.information.data()](std::size_t row) {
      information[row] = static_cast<float>(point.weight[row]);
      gradient[row] = information[row] * (y[row] - point.eta[row]);
    });
    return true;
  }

  // At the variance that is most likely.
  double log_likelihood(const Point& point) const override {
    constexpr double kLogTwoPiE = 2.8378770664093453;
    const double total = std::accumulate(point.weight, point.weight + point.rows, 0.0);
    return -total / 2 * (std::log(dispersion(point, 0)) + kLogTwoPiE);
  }

  double dispersion(const Point& point, double parameters) const override {
    double total = 0;
    double squares = 0;
    double rounding = 1e-30;
    for (std::size_t row = 0; row < point.rows; ++row) {
      const double residual = response_[row] - point.eta[row];
      total += point.weight[row];
      squares += point.weight[row] * residual * residual;
      rounding += point.weight[row] * response_[row] * response_[row] * 1e-12;
    }
    return (squares + rounding) / std::max(1.0, total - parameters);
  }

  bool is_quadratic() const override { return true; }

 private:
  std::vector<float> response_;
};

}  // namespace

FamilyPointer gaussian(std::vector<float> response) {
  return std::make_shared<Gaussian>(std::move(response));
}

}  // namespace causalmine::model
