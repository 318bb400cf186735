#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <utility>

#include "core/model/family.h"

namespace causalmine::model {
namespace {

// A class has the probability above[lower] * (1 - above[upper]) * (1 - exp(lower cut - upper cut)),
// where above[c] = P(y > c). In that form nothing cancels.
class Ordered final : public Family {
 public:
  Ordered(std::vector<std::uint16_t> response, int classes)
      : response_(std::move(response)), cuts_(classes - 1) {}

  Start start(const std::vector<double>& weight) const override {
    std::vector<double> below = class_totals(weight.data());
    std::partial_sum(below.begin(), below.end(), below.begin());
    const auto logit = [&](std::size_t cut) {
      return std::log(below[cut] / (below.back() - below[cut]));
    };
    Start start{{-logit(0)}, {}};
    for (std::size_t cut = 1; cut < cuts_; ++cut) start.extras.push_back(logit(cut) - logit(0));
    return start;
  }

  bool differentiate(const Point& point, Derivatives& out, const Context& context) const override {
    const std::vector<double> cut = cuts_at(point);
    if (std::adjacent_find(cut.begin(), cut.end(), std::greater_equal<>()) != cut.end())
      return false;
    const std::size_t extras = cuts_ - 1;
    std::fill(out.extra_gradient.begin(), out.extra_gradient.end(), 0);
    std::fill(out.extra_information.begin(), out.extra_information.end(), 0);
    std::fill(out.cross_information.begin(), out.cross_information.end(), 0);
    context.for_each_index(point.rows, [&](std::size_t row) {
      double gradient = 0;
      double information = 0;
      for_each_side(point, cut, row, [&](std::size_t at, double sign, double odds_against) {
        const double wrong = point.weight[row] * odds_against / (1 + odds_against);
        const double curvature = wrong / (1 + odds_against);
        gradient += sign * wrong;
        information += curvature;
        if (at == 0) return;
        out.extra_gradient[at - 1] -= sign * wrong;
        out.extra_information[(at - 1) * (extras + 1)] += curvature;
        out.cross_information[(at - 1) * point.rows + row] = static_cast<float>(-curvature);
      });
      out.gradient[row] = static_cast<float>(gradient);
      out.information[row] = static_cast<float>(information);
    });
    const std::vector<double> totals = class_totals(point.weight);
    for (std::size_t upper = 0; upper < extras; ++upper) {
      const double inverse = 1 / std::expm1(cut[upper + 1] - cut[upper]);
      const double slope = totals[upper + 1] * inverse;
      const double curvature = slope * (1 + inverse);
      out.extra_gradient[upper] += slope;
      out.extra_information[upper * (extras + 1)] += curvature;
      if (upper == 0) continue;
      out.extra_gradient[upper - 1] -= slope;
      out.extra_information[(upper - 1) * (extras + 1)] += curvature;
      out.extra_information[upper * extras + upper - 1] = -curvature;
      out.extra_information[(upper - 1) * extras + upper] = -curvature;
    }
    return true;
  }

  double log_likelihood(const Point& point) const override {
    const std::vector<double> cut = cuts_at(point);
    double sum = 0;
    for (std::size_t row = 0; row < point.rows; ++row) {
      double product = 1;
      for_each_side(point, cut, row,
                    [&](std::size_t, double, double odds) { product *= 1 + odds; });
      sum -= point.weight[row] * std::log(product);
    }
    const std::vector<double> totals = class_totals(point.weight);
    for (std::size_t c = 1; c < cuts_; ++c)
      sum += totals[c] * std::log(-std::expm1(cut[c - 1] - cut[c]));
    return sum;
  }

 private:
  std::vector<double> cuts_at(const Point& point) const {
    std::vector<double> cuts(cuts_);
    std::copy_n(point.extras, cuts_ - 1, cuts.begin() + 1);
    return cuts;
  }

  std::vector<double> class_totals(const double* weight) const {
    std::vector<double> totals(cuts_ + 1);
    for (std::size_t row = 0; row < response_.size(); ++row) totals[response_[row]] += weight[row];
    return totals;
  }

  // Calls visit(cut, 1 if the row is above it and -1 if below, the odds against that).
  template <class Visit>
  void for_each_side(const Point& point, const std::vector<double>& cut, std::size_t row,
                     const Visit& visit) const {
    const auto side = [&](std::size_t at, double sign) {
      visit(at, sign,
            std::exp(std::min(static_cast<float>(sign * (cut[at] - point.eta[row])), 80.0F)));
    };
    if (response_[row] > 0) side(response_[row] - 1, 1);
    if (response_[row] < cuts_) side(response_[row], -1);
  }

  std::vector<std::uint16_t> response_;
  std::size_t cuts_;
};

}  // namespace

FamilyPointer ordered(std::vector<std::uint16_t> response, int classes) {
  return std::make_shared<Ordered>(std::move(response), classes);
}

}  // namespace causalmine::model
