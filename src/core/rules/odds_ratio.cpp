#include "core/rules/odds_ratio.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numeric>

#include "core/rules/hypergeometric.h"
#include "core/stats/distributions.h"

namespace causalmine {
namespace {

// Below this variance of the number of exposed cases, its far tails are not yet normal.
constexpr double kLeastNormalVariance = 10;

Estimate wald_estimate(double odds_ratio, double variance, double z) {
  const double error = std::sqrt(variance);
  return {odds_ratio, odds_ratio * std::exp(-z * error), odds_ratio * std::exp(z * error),
          normal_two_sided_p(std::log(odds_ratio) / error)};
}

struct Sums {
  double r = 0, s = 0;               // The odds ratio is r / s.
  double pr = 0, cross = 0, qs = 0;  // The terms of its variance.
  double variance = 0;               // Of the exposed cases, whose excess is r - s.
  double most_excess = 0, most_deficit = 0;
  double rows = 0, exposed = 0, sato = 0;
};

Sums sum_strata(const std::vector<TwoByTwo>& strata) {
  Sums sums;
  for (const auto& [exposed, unexposed] : strata) {
    if (exposed.size() == 0 || unexposed.size() == 0) continue;
    const Arm all = exposed + unexposed;
    const double n = all.size();
    sums.rows += n;
    sums.exposed += exposed.size();
    if (all.cases == 0 || all.others == 0) continue;
    const double inverse = 1 / n;
    const double r = exposed.cases * unexposed.others * inverse;
    const double s = exposed.others * unexposed.cases * inverse;
    const double p = (exposed.cases + unexposed.others) * inverse;
    const double q = (exposed.others + unexposed.cases) * inverse;
    sums.r += r;
    sums.s += s;
    sums.pr += p * r;
    sums.cross += p * s + q * r;
    sums.qs += q * s;
    sums.sato += (q + inverse) * r + (p + inverse) * s;
    const double expected = exposed.size() * all.cases * inverse;
    sums.variance += expected * unexposed.size() * all.others * inverse / (n - 1);
    sums.most_excess += std::min(exposed.size(), all.cases) - expected;
    sums.most_deficit += expected - std::max(0.0, exposed.size() - all.others);
  }
  return sums;
}

// The probabilities of the whole numbers from `first` on.
struct Distribution {
  double first = 0;
  std::vector<double> mass{1};

  void convolve(const Distribution& other) {
    std::vector<double> sum(mass.size() + other.mass.size() - 1);
    for (std::size_t j = 0; j < other.mass.size(); ++j) {
      for (std::size_t i = 0; i < mass.size(); ++i) sum[i + j] += mass[i] * other.mass[j];
    }
    const auto matters = [](double probability) { return probability > kNegligible; };
    const auto begin = std::find_if(sum.begin(), sum.end(), matters);
    first += other.first + static_cast<double>(begin - sum.begin());
    mass.assign(begin, std::find_if(sum.rbegin(), sum.rend(), matters).base());
  }

  static constexpr double kNegligible = 1e-100;
};

Distribution null_distribution(const Urn& urn) {
  const double mode = urn.mode();
  Distribution result{mode, {1}};
  for (double mass = 1; result.first > urn.least() && mass > Distribution::kNegligible;) {
    result.mass.push_back(mass /= urn.next_ratio(--result.first));
  }
  std::reverse(result.mass.begin(), result.mass.end());
  double k = mode;
  for (double mass = 1; k < urn.most() && mass > Distribution::kNegligible;) {
    result.mass.push_back(mass *= urn.next_ratio(k++));
  }
  const double total = std::accumulate(result.mass.begin(), result.mass.end(), 0.0);
  for (double& mass : result.mass) mass /= total;
  return result;
}

// Twice the smaller tail of the exposed cases, given every stratum's margins.
void test_exactly(const std::vector<TwoByTwo>& strata, Estimate& estimate) {
  Distribution sum;
  double observed = 0;
  for (const auto& [exposed, unexposed] : strata) {
    const Arm all = exposed + unexposed;
    const Urn urn{all.cases, all.others, exposed.size()};
    if (urn.least() == urn.most()) continue;
    observed += exposed.cases;
    sum.convolve(null_distribution(urn));
  }
  double below = Distribution::kNegligible;
  double above = Distribution::kNegligible;
  for (std::size_t i = 0; i < sum.mass.size(); ++i) {
    const double value = sum.first + static_cast<double>(i);
    if (value <= observed) below += sum.mass[i];
    if (value >= observed) above += sum.mass[i];
  }
  estimate.p_value = std::min({1.0, 2 * below, 2 * above});
  estimate.best_p_value = std::min({1.0, 2 * sum.mass.front(), 2 * sum.mass.back()});
}

double corrected_z(double excess, double variance) {
  return std::copysign(std::max(0.0, std::fabs(excess) - 0.5), excess) / std::sqrt(variance);
}

}  // namespace

Estimate crude_estimate(const TwoByTwo& table, double z) {
  const double a = std::max(table.exposed.cases, 1.0);
  const double b = std::max(table.exposed.others, 1.0);
  const double c = std::max(table.unexposed.cases, 1.0);
  const double d = std::max(table.unexposed.others, 1.0);
  return wald_estimate(a * d / (b * c), 1 / a + 1 / b + 1 / c + 1 / d, z);
}

Estimate paired_estimate(double only_exposed_is_case, double only_unexposed_is_case, double z) {
  const double b = std::max(only_exposed_is_case, 1.0);
  const double c = std::max(only_unexposed_is_case, 1.0);
  return wald_estimate(b / c, 1 / b + 1 / c, z);
}

Estimate mantel_haenszel(const std::vector<TwoByTwo>& strata, double z) {
  const Sums sums = sum_strata(strata);
  const double r = sums.r;
  const double s = sums.s;
  Estimate estimate;
  if (r > 0 && s > 0) {
    const double variance = sums.pr / (r * r) + sums.cross / (r * s) + sums.qs / (s * s);
    estimate = wald_estimate(r / s, variance / 2, z);
  } else if (r > 0 || s > 0) {
    constexpr double kInfinity = std::numeric_limits<double>::infinity();
    estimate = {kInfinity, (r + s) * (r + s) / (z * z * sums.sato), kInfinity};
    if (s > 0) estimate = estimate.mirrored();
  }
  estimate.rows = sums.rows;
  estimate.exposed = sums.exposed;
  if (sums.variance >= kLeastNormalVariance) {
    estimate.p_value = normal_two_sided_p(corrected_z(r - s, sums.variance));
    const double most = std::max(sums.most_excess, sums.most_deficit);
    estimate.best_p_value = normal_two_sided_p(corrected_z(most, sums.variance));
  } else if (sums.variance > 0) {
    test_exactly(strata, estimate);
  }
  return estimate;
}

// Under a common odds ratio psi, r - psi * s has mean 0 and variance psi * sato in each group.
double compare_odds_ratios(const std::vector<TwoByTwo>& first,
                           const std::vector<TwoByTwo>& second) {
  const Sums a = sum_strata(first);
  const Sums b = sum_strata(second);
  const double common = (a.r + b.r) / (a.s + b.s);
  const double variance = common * a.sato * b.sato / (a.sato + b.sato);
  if (!std::isfinite(variance) || variance <= 0) return 0;
  // One more exposed case moves r - psi * s by between 1 and psi.
  const double step = std::sqrt(common);
  return corrected_z((a.r - common * a.s) / step, variance / common);
}

std::vector<double> adjust_p_values(const std::vector<double>& p_values, double tests) {
  std::vector<std::size_t> order(p_values.size());
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(),
            [&](std::size_t a, std::size_t b) { return p_values[a] < p_values[b]; });
  std::vector<double> adjusted(p_values.size());
  double least = 1;
  for (std::size_t rank = order.size(); rank > 0; --rank) {
    least = std::min(least, p_values[order[rank - 1]] * tests / static_cast<double>(rank));
    adjusted[order[rank - 1]] = least;
  }
  return adjusted;
}

}  // namespace causalmine
