#include "core/model/cox.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace causalmine::model {
namespace {

// Efron's sum has a step for each tied event. With this many it has reached its integral.
constexpr double kMostSteps = 1024;

// Weighted sums of the relative hazard, and of that times z.
struct Mass {
  double plain = 0, times_z = 0;

  void add(double mass, double z) {
    plain += mass;
    times_z += mass * z;
  }
};

}  // namespace

// The baseline hazard at one time, for rows that outlive it and for those that fail at it.
struct Cox::Hazard {
  Mass of_survivor, of_event;
  double mean_z = 0;
};

struct Cox::Risks {
  std::vector<double> relative;  // In the order of `order_`.
  std::vector<Hazard> of_tie;
  double log_likelihood = 0;
};

Cox::Cox(const FollowUp& follow_up, const std::vector<std::uint32_t>& stratum)
    : has_event_(follow_up.has_event), order_(follow_up.time.size()) {
  const auto key = [&](std::uint32_t row) {
    return std::pair(stratum.empty() ? 0 : stratum[row], follow_up.time[row]);
  };
  std::iota(order_.begin(), order_.end(), 0);
  std::stable_sort(order_.begin(), order_.end(),
                   [&](std::uint32_t a, std::uint32_t b) { return key(a) < key(b); });
  for (std::uint32_t at = 0; at < order_.size(); ++at) {
    const auto own = key(order_[at]);
    if (at == 0 || own != key(order_[at - 1]))
      ties_.push_back({0, at == 0 || own.first != key(order_[at - 1]).first});
    ties_.back().end = at + 1;
  }
}

Cox::Risks Cox::risks(const Point& point, const float* z) const {
  Risks risks{std::vector<double>(point.rows), std::vector<Hazard>(ties_.size()), 0};
  Mass at_risk;
  for (std::size_t tie = ties_.size(); tie-- > 0;) {
    Mass failing;
    double events = 0;
    for (std::uint32_t at = tie == 0 ? 0 : ties_[tie - 1].end; at < ties_[tie].end; ++at) {
      const std::uint32_t row = order_[at];
      risks.relative[at] = std::exp(std::clamp(point.eta[row], -80.0F, 80.0F));
      const double mass = point.weight[row] * risks.relative[at];
      at_risk.add(mass, z == nullptr ? 0 : z[row]);
      if (has_event_[row] == 0) continue;
      failing.add(mass, z == nullptr ? 0 : z[row]);
      events += point.weight[row];
      risks.log_likelihood += point.weight[row] * point.eta[row];
    }
    const int steps = events > 0 ? static_cast<int>(std::clamp(events + 0.5, 1.0, kMostSteps)) : 0;
    Hazard& hazard = risks.of_tie[tie];
    for (int step = 0; step < steps; ++step) {
      const double gone = static_cast<double>(step) / steps;
      const double left = at_risk.plain - gone * failing.plain;
      const double mean_z = (at_risk.times_z - gone * failing.times_z) / left;
      hazard.of_survivor.add(events / steps / left, mean_z);
      hazard.of_event.add((1 - gone) * events / steps / left, mean_z);
      hazard.mean_z += mean_z / steps;
      risks.log_likelihood -= events / steps * std::log(left);
    }
    if (ties_[tie].starts_stratum) at_risk = {};
  }
  return risks;
}

// Calls visit(row, its cumulative hazard, the mean of z at its time).
template <class Visit>
void Cox::for_each_row(const Risks& risks, const Visit& visit) const {
  Mass before;
  std::uint32_t at = 0;
  for (std::size_t tie = 0; tie < ties_.size(); ++tie) {
    if (ties_[tie].starts_stratum) before = {};
    const Hazard& hazard = risks.of_tie[tie];
    for (; at < ties_[tie].end; ++at) {
      const Mass& last = has_event_[order_[at]] != 0 ? hazard.of_event : hazard.of_survivor;
      visit(order_[at],
            Mass{risks.relative[at] * (before.plain + last.plain),
                 risks.relative[at] * (before.times_z + last.times_z)},
            hazard.mean_z);
    }
    before.plain += hazard.of_survivor.plain;
    before.times_z += hazard.of_survivor.times_z;
  }
}

bool Cox::differentiate(const Point& point, Derivatives& out, const Context& context) const {
  context.checkpoint();
  for_each_row(risks(point, nullptr), [&](std::uint32_t row, const Mass& hazard, double) {
    out.gradient[row] = static_cast<float>(point.weight[row] * (has_event_[row] - hazard.plain));
    out.information[row] = static_cast<float>(point.weight[row] * hazard.plain);
  });
  return true;
}

double Cox::log_likelihood(const Point& point) const {
  return risks(point, nullptr).log_likelihood;
}

std::vector<float> Cox::score_residuals(const Point& point, const float* z) const {
  std::vector<float> residuals(point.rows);
  for_each_row(risks(point, z), [&](std::uint32_t row, const Mass& hazard, double mean_z) {
    residuals[row] =
        static_cast<float>(point.weight[row] * (has_event_[row] * (z[row] - mean_z) -
                                                z[row] * hazard.plain + hazard.times_z));
  });
  return residuals;
}

}  // namespace causalmine::model
