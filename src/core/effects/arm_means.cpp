#include "core/effects/arm_means.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/effects/counterfactual.h"

namespace causalmine::effects {
namespace {

// A mean, and its derivative in the linear predictor.
struct Mean {
  double value, slope;
};

Mean invert_link(OutcomeType type, double eta) {
  if (type == OutcomeType::number) return {eta, 1};
  const double odds = std::exp(static_cast<float>(std::min(eta, 80.0)));
  if (type == OutcomeType::count) return {odds, odds};
  return {odds / (1 + odds), odds / (1 + odds) / (1 + odds)};
}

struct ArmMean {
  double value = 0;
  RowValues influence;
  RowValues loading;  // The derivative in each row's outcome.
};

class Targeting {
 public:
  Targeting(const Study& study, const model::Regression& regression, const Weighting& weighting,
            const std::vector<float>& response)
      : study_(study), regression_(regression), weighting_(weighting), response_(response) {}

  ArmMean estimate(std::size_t arm, double inflation, const Context& context) const {
    const std::size_t rows = study_.data.rows;
    const Counterfactual world(study_, regression_, arm, context);
    const RowValues eta = world.eta(context);
    const double shift = find_shift(arm, context);
    ArmMean out{0, RowValues(rows), {}};
    RowValues slopes(rows);
    double target_slope = 0;
    double arm_slope = 1e-300;
    for (std::size_t row = 0; row < rows; ++row) {
      const Mean mean = invert_link(study_.outcome.type, eta[row] + shift);
      out.value += weighting_.in_target[row] * mean.value;
      out.influence[row] = static_cast<float>(mean.value);
      slopes[row] = static_cast<float>(mean.slope);
      target_slope += weighting_.in_target[row] * mean.slope;
      arm_slope += weight_in(arm, row) * mean.slope;
    }
    // The model's coefficients matter as far as the weights leave its terms out of balance.
    const double reach = target_slope / arm_slope;
    for (std::size_t row = 0; row < rows; ++row)
      slopes[row] *= static_cast<float>(weighting_.in_target[row] - reach * weight_in(arm, row));
    out.loading = design_times(
        regression_, regression_.information().solve(world.sums(slopes, context), context.simd()),
        context);
    const float* gradient = regression_.derivatives().gradient.data();
    for (std::size_t row = 0; row < rows; ++row) {
      const double mean = out.influence[row];
      const double direct = reach * weight_in(arm, row);
      const double residual = direct * (response_[row] - mean) + out.loading[row] * gradient[row];
      out.influence[row] =
          static_cast<float>(inflation * residual + weighting_.in_target[row] * (mean - out.value));
      out.loading[row] = static_cast<float>(direct + out.loading[row] * study_.data.weight[row]);
    }
    return out;
  }

 private:
  double weight_in(std::size_t arm, std::size_t row) const {
    return study_.arm(row) == arm ? weighting_.in_arm[row] : 0;
  }

  // The change of the intercept after which the arm's weighted residuals add up to 0.
  double find_shift(std::size_t arm, const Context& context) const {
    double shift = 0;
    for (int step = 0; step < 30; ++step) {
      context.checkpoint();
      double gap = 0;
      double slope = 1e-300;
      for (std::size_t row = 0; row < study_.data.rows; ++row) {
        if (study_.arm(row) != arm) continue;
        const Mean mean = invert_link(study_.outcome.type, regression_.eta()[row] + shift);
        gap += weighting_.in_arm[row] * (response_[row] - mean.value);
        slope += weighting_.in_arm[row] * mean.slope;
      }
      if (study_.outcome.type == OutcomeType::number) return gap;
      shift += std::clamp(gap / slope, -1.0, 1.0);
      if (std::fabs(gap / slope) < 1e-4) break;
    }
    return shift;
  }

  const Study& study_;
  const model::Regression& regression_;
  const Weighting& weighting_;
  const std::vector<float>& response_;
};

}  // namespace

Estimates estimate_means(const Study& study, const model::Regression& outcome_model,
                         const Weighting& weighting, const Spending& spent,
                         const Context& context) {
  const std::vector<float>& values = study.outcome.values;
  const double inflation =
      residual_inflation(study.sampling, spent, static_cast<double>(study.arms()));
  Estimates estimates;
  std::vector<RowValues> influence;
  const auto add_arms = [&](const model::Regression& regression, const std::vector<float>& y) {
    const Targeting targeting(study, regression, weighting, y);
    RowValues of_reference;
    for (std::size_t arm = 0; arm < study.arms(); ++arm) {
      ArmMean mean = targeting.estimate(arm, inflation, context);
      estimates.values.push_back(mean.value);
      influence.push_back(std::move(mean.influence));
      if (arm == 0) {
        of_reference = std::move(mean.loading);
      } else if (estimates.degrees.size() < arm) {
        for (std::size_t row = 0; row < y.size(); ++row) mean.loading[row] -= of_reference[row];
        estimates.degrees.push_back(effective_degrees(study.sampling, mean.loading, spent));
      }
    }
  };
  if (study.outcome.type != OutcomeType::ordered) {
    add_arms(outcome_model, values);
  } else {
    const auto cuts = static_cast<int>(*std::max_element(values.begin(), values.end()));
    for (int cut = 0; cut < cuts; ++cut) {
      std::vector<float> is_above(values.size());
      for (std::size_t row = 0; row < values.size(); ++row)
        is_above[row] = values[row] > static_cast<float>(cut) ? 1 : 0;
      model::Regression regression(study.data, model::binomial({is_above.begin(), is_above.end()}),
                                   fit_options(false));
      regression.set_terms(outcome_model.terms());
      if (outcome_model.absorbed() != nullptr) regression.absorb(*outcome_model.absorbed());
      regression.fit(context);
      add_arms(regression, is_above);
    }
  }
  estimates.covariance = covariance(study.sampling, influence);
  return estimates;
}

}  // namespace causalmine::effects
