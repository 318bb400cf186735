#include "core/copula/calibrated_test.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <tuple>

#include "core/stats/distributions.h"

namespace causalmine {
namespace {

// Every combination of the readings of this many undecided variables is tried.
constexpr std::size_t kMostUndecided = 3;

// Independence means that one of the z values is standard normal, and the others lie at nearly
// fixed distances from it. This is the chance that all are as far from zero as the nearest is,
// under the reading that makes it largest. The largest p-value alone would halve the level.
double p_value_over_readings(std::vector<double>& z_values) {
  double nearest = std::numeric_limits<double>::infinity();
  for (const double z : z_values) nearest = std::min(nearest, std::fabs(z));
  if (z_values.size() == 1) return normal_two_sided_p(nearest);
  std::sort(z_values.begin(), z_values.end());
  double largest = 0;
  for (const double null : z_values) {
    double outside = normal_cdf(z_values.front() - null - nearest) +
                     normal_cdf(null - z_values.back() - nearest);
    for (std::size_t k = 1; k < z_values.size(); ++k) {
      const double low = z_values[k - 1] - null + nearest;
      const double high = z_values[k] - null - nearest;
      if (low < high)
        outside +=
            low > 0 ? normal_cdf(-low) - normal_cdf(-high) : normal_cdf(high) - normal_cdf(low);
    }
    largest = std::max(largest, outside);
  }
  return largest;
}

}  // namespace

void CalibratedTest::read_given(const Nodes& given, Scratch& scratch) const {
  scratch.given.clear();
  scratch.undecided.clear();
  for (const int node : given) {
    if (model_->nodes[node].undecided) scratch.undecided.push_back(scratch.given.size());
    scratch.given.push_back(model_->nodes[node].reading());
  }
  if (scratch.undecided.size() <= kMostUndecided) return;
  // Those whose other reading is likeliest stay open.
  const auto doubt = [&](std::size_t at) {
    const CopulaNode& node = model_->nodes[given[at]];
    return std::pair(node.observed ? -node.evidence : node.evidence, node.slots.latent.begin);
  };
  std::sort(scratch.undecided.begin(), scratch.undecided.end(),
            [&](std::size_t a, std::size_t b) { return doubt(a) > doubt(b); });
  scratch.undecided.resize(kMostUndecided);
}

TestedSlots tested_slots(const CopulaNode& x, const CopulaNode& y, bool conditioned) {
  const auto own = [](const CopulaNode& node) { return node.reading(node.as_indicators); };
  if (!conditioned || !x.as_indicators || !y.as_indicators) return {own(x), own(y)};
  if (!x.has_latent_values() && !y.has_latent_values()) return {own(x), own(y), true};
  // One side that is linear in its causes is enough. Fewer levels have the better utilities.
  const auto cost = [](const CopulaNode& node) {
    return std::tuple(!node.has_latent_values(), node.slots.latent.size(), node.slots.latent.begin);
  };
  return cost(x) < cost(y) ? TestedSlots{x.slots.latent, own(y)}
                           : TestedSlots{own(x), y.slots.latent};
}

TestResult CalibratedTest::test(int x, int y, const Nodes& given, int slot) {
  return test_slots(tested_slots(model_->nodes[x], model_->nodes[y], !given.empty()), given, slot);
}

TestResult CalibratedTest::test_slots(const TestedSlots& pair, const Nodes& given, int slot) {
  Scratch& scratch = scratch_[slot];
  read_given(given, scratch);
  for (std::size_t k = 0; pair.curved && k < given.size(); ++k) {
    const CopulaNode& node = model_->nodes[given[k]];
    if (node.has_curve()) scratch.given.push_back(node.slots.curve);
  }
  const auto [first, second] =
      pair.x.begin < pair.y.begin ? std::pair(pair.x, pair.y) : std::pair(pair.y, pair.x);
  TestResult result;
  result.has_sign = first.size() == 1 && second.size() == 1;
  scratch.z_values.clear();
  double least_statistic = std::numeric_limits<double>::infinity();
  double degrees = 0;
  for (std::size_t flips = 0; flips < std::size_t{1} << scratch.undecided.size(); ++flips) {
    for (std::size_t k = 0; k < scratch.undecided.size(); ++k) {
      scratch.given[scratch.undecided[k]] =
          model_->nodes[given[scratch.undecided[k]]].reading((flips >> k & 1) != 0);
    }
    const std::optional<Association> found =
        scratch.associator.measure(first, second, scratch.given);
    if (!found) continue;
    scratch.z_values.push_back(std::copysign(std::sqrt(found->statistic), found->strength));
    if (found->statistic >= least_statistic) continue;
    least_statistic = found->statistic;
    degrees = found->degrees;
    result.strength = found->strength;
  }
  if (scratch.z_values.empty()) return result;
  result.p_value = result.has_sign ? p_value_over_readings(scratch.z_values)
                                   : chi_square_tail(least_statistic, degrees);
  return result;
}

}  // namespace causalmine
