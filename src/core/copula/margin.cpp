#include "core/copula/margin.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "core/random/normal_pack.h"
#include "core/stats/distributions.h"

namespace causalmine {
namespace {

// ?copula_fit states these.
constexpr std::size_t kMostOrdinalLevels = 20;
constexpr double kLeastTiedShare = 0.05;
constexpr std::uint32_t kLeastLevelRows = 5;
constexpr std::size_t kMostUnorderedLevels = 50;
constexpr std::size_t kMostOrdinalContrasts = 9;
// Untied values are cut into segments this wide, so that the margin can bend where values are
// missing at random.
constexpr float kSegmentWidth = 0.75F;
constexpr std::uint32_t kLeastSegmentRows = 20;

// The normal quantile of each distinct value's middle rank.
std::vector<float> normal_scores(const Ranking& ranking) {
  using F = Floats<16>;
  const double scale = 1 / (static_cast<double>(ranking.order.size()) + 1);
  std::vector<float> scores(padded_for_packs(ranking.tie_ends.size()), 0.5F);
  for (std::size_t tie = 0; tie < ranking.tie_ends.size(); ++tie) {
    const double share = 0.5 * (1.0 + ranking.tie_begin(tie) + ranking.tie_ends[tie]) * scale;
    scores[tie] = static_cast<float>(share < 0.5 ? -share : 1 - share);
  }
  for (std::size_t at = 0; at < scores.size(); at += F::lanes) {
    const F signed_tail = F::load(&scores[at]);
    times_sign(upper_normal_quantile(magnitude(signed_tail)), signed_tail).store(&scores[at]);
  }
  scores.resize(ranking.tie_ends.size());
  return scores;
}

// Returns the segment of each distinct value.
std::vector<std::uint8_t> cut_segments(const Ranking& ranking, const std::vector<float>& scores,
                                       Margin& margin) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  const std::size_t distinct = scores.size();
  const auto observed = static_cast<double>(ranking.order.size());
  const bool discrete =
      distinct == 2 || (distinct <= kMostOrdinalLevels && 2 * distinct <= ranking.order.size());
  const double least_tie = std::max<double>(kLeastLevelRows, kLeastTiedShare * observed);
  margin.kind = !discrete ? MarginKind::continuous
                          : (distinct == 2 ? MarginKind::binary : MarginKind::ordinal);

  std::vector<std::uint8_t> segment_of_tie(distinct);
  std::vector<Segment>& segments = margin.segments;
  for (std::size_t tie = 0; tie < distinct; ++tie) {
    const bool tied = discrete || ranking.tie_size(tie) >= least_tie;
    const double before = ranking.tie_begin(tie);
    if (tie == 0) {
      margin.knots.push_back(tied ? -kInfinity : scores[0]);
      segments.push_back({tied, 0});
    } else if (tied || segments.back().tied ||
               (scores[tie] > margin.knots.back() + kSegmentWidth &&
                std::min<double>(segments.back().count, observed - before) >= kLeastSegmentRows)) {
      margin.knots.push_back(normal_quantile((before + 0.5) / (observed + 1)));
      segments.push_back({tied, 0});
    }
    if (tied && !discrete) margin.kind = MarginKind::tied;
    segments.back().count += ranking.tie_size(tie);
    segment_of_tie[tie] = static_cast<std::uint8_t>(segments.size() - 1);
  }
  margin.knots.push_back(segments.back().tied ? kInfinity : scores.back());
  return segment_of_tie;
}

// Returns the level of each distinct value. Levels are numbered by size and then by first row, so
// that nothing depends on how they were coded.
std::vector<std::uint8_t> pool_levels(const Ranking& ranking, Margin& margin) {
  std::vector<std::size_t> by_size(ranking.tie_ends.size());
  std::iota(by_size.begin(), by_size.end(), 0);
  std::sort(by_size.begin(), by_size.end(), [&](std::size_t a, std::size_t b) {
    return std::pair(ranking.tie_size(b), ranking.order[ranking.tie_begin(a)]) <
           std::pair(ranking.tie_size(a), ranking.order[ranking.tie_begin(b)]);
  });
  std::size_t kept = 1;
  std::size_t rest = ranking.order.size() - ranking.tie_size(by_size[0]);
  while (kept < std::min(by_size.size(), kMostUnorderedLevels - 1) &&
         ranking.tie_size(by_size[kept]) >= kLeastLevelRows) {
    rest -= ranking.tie_size(by_size[kept++]);
  }
  // A pool that is itself too small joins the largest level, which it disturbs least.
  const std::size_t pool = rest >= kLeastLevelRows || kept == 1 ? kept : 0;
  margin.kind = MarginKind::unordered;
  margin.segments.assign(std::max(kept, pool + 1), {true, 0});
  margin.pooled_levels =
      by_size.size() > margin.segments.size() ? static_cast<int>(by_size.size() - kept) : 0;
  std::vector<std::uint8_t> level_of_tie(by_size.size());
  for (std::size_t place = 0; place < by_size.size(); ++place) {
    const std::size_t level = place < kept ? place : pool;
    level_of_tie[by_size[place]] = static_cast<std::uint8_t>(level);
    margin.segments[level].count += ranking.tie_size(by_size[place]);
  }
  return level_of_tie;
}

// Gram-Schmidt on the indicators of unordered levels, or on the powers of ordered ones.
std::vector<std::vector<float>> orthonormal_contrasts(const Margin& margin, double observed) {
  const std::size_t levels = margin.segments.size();
  const bool unordered = margin.kind == MarginKind::unordered;
  const auto inner = [&](const std::vector<double>& a, const std::vector<double>& b) {
    double sum = 0;
    for (std::size_t k = 0; k < levels; ++k) sum += margin.segments[k].count * a[k] * b[k];
    return sum / observed;
  };
  std::vector<std::vector<double>> basis{std::vector<double>(levels, 1)};
  std::vector<std::vector<float>> contrasts;
  while (basis.size() < levels && (unordered || contrasts.size() < kMostOrdinalContrasts)) {
    std::vector<double> next(levels);
    for (std::size_t k = 0; k < levels; ++k) {
      next[k] = unordered ? static_cast<double>(k == basis.size())
                          : basis.back()[k] * static_cast<double>(k);
    }
    for (const std::vector<double>& earlier : basis) {
      const double overlap = inner(next, earlier);
      for (std::size_t k = 0; k < levels; ++k) next[k] -= overlap * earlier[k];
    }
    const double length = std::sqrt(inner(next, next));
    for (double& value : next) value /= length;
    contrasts.emplace_back(next.begin(), next.end());
    basis.push_back(std::move(next));
  }
  return contrasts;
}

}  // namespace

Margin read_margin(const MarginInput& input, const Context& context) {
  const Ranking ranking = rank_column(input.values, context);
  const std::vector<float> scores = normal_scores(ranking);
  Margin margin;
  const std::vector<std::uint8_t> segment_of_tie = input.unordered && scores.size() > 2
                                                       ? pool_levels(ranking, margin)
                                                       : cut_segments(ranking, scores, margin);
  margin.as_indicators = input.as_indicators || margin.kind == MarginKind::unordered;
  margin.missing = input.values.rows - ranking.order.size();
  margin.segment_of.assign(input.values.rows, static_cast<std::uint8_t>(margin.segments.size()));
  margin.scores.resize(input.values.rows);
  for (std::size_t tie = 0; tie < scores.size(); ++tie) {
    for (std::uint32_t at = ranking.tie_begin(tie); at < ranking.tie_ends[tie]; ++at) {
      margin.segment_of[ranking.order[at]] = segment_of_tie[tie];
      margin.scores[ranking.order[at]] = scores[tie];
    }
  }
  if (margin.kind != MarginKind::continuous && margin.kind != MarginKind::tied) {
    margin.contrasts = orthonormal_contrasts(margin, static_cast<double>(ranking.order.size()));
  }
  return margin;
}

}  // namespace causalmine
