#include <cmath>
#include <utility>

#include "core/model/family.h"
#include "core/model/row_packs.h"

namespace causalmine::model {
namespace {

class Binomial final : public Family {
 public:
  explicit Binomial(std::vector<std::uint8_t> is_case) : is_case_(std::move(is_case)) {}

  Start start(const std::vector<double>& weight) const override {
    double totals[2] = {0.5, 0.5};
    for (std::size_t row = 0; row < weight.size(); ++row) totals[is_case_[row]] += weight[row];
    return {{std::log(totals[1] / totals[0])}, {}};
  }

  bool differentiate(const Point& point, Derivatives& out, const Context& context) const override {
    for_each_pack(point.rows, context,
                  [point, is_case = is_case_.data(), gradient = out.gradient.data(),
                   information = out.information.data()](const auto rows) CAUSALMINE_INLINE {
                    const auto sign = rows.load(is_case) * 2.0F - 1.0F;
                    const auto odds_against = bounded_exp(-sign * rows.load(point.eta));
                    const auto right = 1.0F / (odds_against + 1.0F);
                    const auto wrong = rows.load(point.weight) * (odds_against * right);
                    rows.store(sign * wrong, gradient);
                    rows.store(wrong * right, information);
                  });
    return true;
  }

  double log_likelihood(const Point& point) const override {
    double sum = 0;
    for (std::size_t row = 0; row < point.rows; ++row) {
      const float against = is_case_[row] != 0 ? -point.eta[row] : point.eta[row];
      sum -= point.weight[row] *
             (std::max(against, 0.0F) + std::log(1 + std::exp(-std::fabs(against))));
    }
    return sum;
  }

 private:
  std::vector<std::uint8_t> is_case_;
};

}  // namespace

FamilyPointer binomial(std::vector<std::uint8_t> is_case) {
  return std::make_shared<Binomial>(std::move(is_case));
}

}  // namespace causalmine::model
