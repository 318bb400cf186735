// Cox's (1972) partial likelihood, with Efron's (1977) handling of ties. Its gradient is exact. The
// information by row is that of the Poisson likelihood at the fitted baseline hazard, which serves
// the fit and the choice of terms but understates variances a little.
#pragma once

#include <cstdint>
#include <vector>

#include "core/model/family.h"

namespace causalmine::model {

struct FollowUp {
  std::vector<double> time;
  std::vector<std::uint8_t> has_event;
};

class Cox final : public Family {
 public:
  // Each stratum has a baseline hazard of its own. An empty `stratum` stands for one.
  Cox(const FollowUp& follow_up, const std::vector<std::uint32_t>& stratum);

  Start start(const std::vector<double>& /*weight*/) const override { return {{0}, {}}; }
  bool differentiate(const Point& point, Derivatives& out, const Context& context) const override;
  double log_likelihood(const Point& point) const override;

  // Each row's share of the score of a covariate `z`, for robust variances (Lin and Wei 1989).
  std::vector<float> score_residuals(const Point& point, const float* z) const;

 private:
  // The rows of one time in one stratum. They end at `end` in `order_`.
  struct Tie {
    std::uint32_t end;
    bool starts_stratum;
  };
  struct Hazard;
  struct Risks;

  Risks risks(const Point& point, const float* z) const;
  template <class Visit>
  void for_each_row(const Risks& risks, const Visit& visit) const;

  std::vector<std::uint8_t> has_event_;
  std::vector<std::uint32_t> order_;
  std::vector<Tie> ties_;
};

}  // namespace causalmine::model
