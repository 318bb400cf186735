#include "core/stats/distributions.h"

#include <algorithm>
#include <limits>

namespace causalmine {
namespace {

constexpr double kLogRootTwoPi = 0.91893853320467274;
constexpr double kTolerance = 1e-15;
constexpr int kMostTerms = 100000;

// The lower incomplete gamma function over x^shape exp(-x); converges fast below x = shape + 1.
double lower_gamma_series(double shape, double x) {
  double term = 1 / shape;
  double sum = term;
  for (int k = 1; k < kMostTerms && term > sum * kTolerance; ++k) {
    term *= x / (shape + k);
    sum += term;
  }
  return sum;
}

// The upper one on the same scale, from Legendre's continued fraction.
double upper_gamma_fraction(double shape, double x) {
  double denominator = x + 1 - shape;
  double forward = denominator;
  double backward = 0;
  double value = denominator;
  for (int k = 1; k < kMostTerms; ++k) {
    const double numerator = k * (shape - k);
    denominator += 2;
    backward = 1 / (denominator + numerator * backward);
    forward = denominator + numerator / forward;
    value *= forward * backward;
    if (std::fabs(forward * backward - 1) < kTolerance) break;
  }
  return 1 / value;
}

}  // namespace

double normal_quantile(double probability) {
  const double tail = std::min(probability, 1 - probability);
  double z = -std::numeric_limits<double>::infinity();
  if (tail > 0) {
    // Abramowitz and Stegun 26.2.23, then Halley's method, which triples the digits each step.
    const double t = std::sqrt(-2 * std::log(tail));
    z = (2.515517 + t * (0.802853 + t * 0.010328)) /
            (1 + t * (1.432788 + t * (0.189269 + t * 0.001308))) -
        t;
    for (int step = 0; step < 2; ++step) {
      const double excess = (normal_cdf(z) - tail) / std::exp(-0.5 * z * z - kLogRootTwoPi);
      z -= excess / (1 + 0.5 * z * excess);
    }
  }
  return probability < 0.5 ? z : -z;
}

double log_gamma(double x) {
  // Stirling's series, after the recurrence has moved x to where it is exact to rounding.
  double product = 1;
  while (x < 15) product *= x++;
  const double w = 1 / (x * x);
  const double series =
      (1.0 / 12 - w * (1.0 / 360 - w * (1.0 / 1260 - w * (1.0 / 1680 - w / 1188)))) / x;
  return (x - 0.5) * std::log(x) - x + kLogRootTwoPi + series - std::log(product);
}

double chi_square_log_tail(double statistic, double degrees) {
  if (statistic <= 0 || degrees <= 0) return 0;
  if (std::isinf(statistic)) return -statistic;
  const double shape = degrees / 2;
  const double x = statistic / 2;
  const double log_scale = shape * std::log(x) - x - log_gamma(shape);
  if (x < shape + 1) return std::log1p(-std::exp(log_scale) * lower_gamma_series(shape, x));
  return log_scale + std::log(upper_gamma_fraction(shape, x));
}

}  // namespace causalmine
