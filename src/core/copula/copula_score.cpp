#include "core/copula/copula_score.h"

#include <algorithm>
#include <cmath>

#include "core/copula/calibrated_test.h"
#include "core/graph/result.h"
#include "core/runtime/pack.h"
#include "core/stats/distributions.h"

namespace causalmine {
namespace {

// Keeps the correlations positive definite through rounding and exact dependence.
constexpr double kShrinkage = 1 - Imputations::kLeastVariance;

constexpr double kSpuriousLevel = 1e-3;
// A spurious gain is larger given fewer parents than it was measured with.
constexpr double kSpuriousMargin = 4;

// The chi-square on `degrees` that is as rare as `penalty` is on one. A penalty per parameter
// would hide the edges of variables with many levels.
double equally_rare(double penalty, double degrees) {
  if (degrees == 1) return penalty;
  const double target = chi_square_log_tail(penalty, 1);
  double low = penalty;
  double high = 4 * (penalty + degrees);
  while (high - low > 1e-3) {
    const double middle = (low + high) / 2;
    (chi_square_log_tail(middle, degrees) > target ? low : high) = middle;
  }
  return low;
}

struct ScoredPair {
  const CopulaNode& a;
  const CopulaNode& b;
  const std::vector<Span>& given;
  // The penalty if no value were latent, and its multiple of BIC's.
  double plain;
  double multiple;
};

double pair_penalty(const ScoredPair& pair, Associator& associator) {
  const std::optional<Association> scored = associator.measure(pair.a.reading(), pair.b.reading(), pair.given);
  if (!scored) return pair.plain;
  // Chance gains grow in proportion to the inflation, so BIC's own penalty must. The further margin
  // guards against the search's many tries; growing it as fast would trade weak true edges between
  // discrete variables for cheap false ones between continuous variables.
  const double inflation = scored->inflation;
  const double penalty = pair.plain * std::max(inflation / std::max(pair.multiple, 1.0), std::sqrt(inflation));
  if (!pair.a.as_indicators || !pair.b.as_indicators || pair.given.empty()) return penalty;
  // Two sets of indicators also gain from the curve of a shared cause, which the test sees through.
  const auto [x, y] = tested_slots(pair.a, pair.b, true);
  const std::optional<Association> tested = associator.measure(x, y, pair.given);
  const bool spurious = tested && chi_square_tail(tested->statistic, tested->degrees) > kSpuriousLevel;
  return spurious ? penalty + kSpuriousMargin * scored->statistic * inflation : penalty;
}

}  // namespace

void set_correlations(ScoreModel& score, const CopulaModel& model) {
  std::vector<std::size_t> slots;
  for (const CopulaNode& node : model.nodes) {
    for (std::size_t slot = node.reading().begin; slot < node.reading().end; ++slot)
      slots.push_back(slot);
  }
  score.stride = padded_for_packs(slots.size());
  score.correlations.assign(slots.size() * score.stride, 0);
  for (std::size_t i = 0; i < slots.size(); ++i) {
    for (std::size_t j = 0; j < slots.size(); ++j) {
      score.correlations[i * score.stride + j] =
          i == j ? 1 : kShrinkage * model.table.row(slots[i])[slots[j]];
    }
  }
}

ScoreModel copula_score(const CopulaModel& model, double multiple, const OrderedDag& dag,
                        const Context& context) {
  ScoreModel score;
  score.rows = model.table.rows;
  std::vector<std::size_t> sizes;
  for (const CopulaNode& node : model.nodes) {
    const std::size_t begin = score.blocks.empty() ? 0 : score.blocks.back().end;
    score.blocks.push_back({begin, begin + node.reading().size()});
    sizes.push_back(node.reading().size());
  }
  set_correlations(score, model);

  sort_uniquely(sizes);
  std::vector<double> by_degrees(sizes.back() * sizes.back() + 1);
  for (const std::size_t a : sizes) {
    for (const std::size_t b : sizes)
      by_degrees[a * b] = equally_rare(multiple * std::log(score.rows), static_cast<double>(a * b));
  }
  const std::size_t nodes = model.nodes.size();
  score.penalties.assign(nodes * nodes, by_degrees.back());
  std::vector<Associator> associators(context.threads(), {model.table, context.simd()});
  context.parallel_for(nodes, [&](std::size_t a, int slot) {
    std::vector<Span> given;
    for (std::size_t b = 0; b < a; ++b) {
      context.checkpoint();
      given.clear();
      const auto add = [&](std::size_t parent) {
        const Span slots = model.nodes[parent].reading();
        const auto same = [&](Span other) { return other.begin == slots.begin; };
        if (parent != a && parent != b && std::none_of(given.begin(), given.end(), same))
          given.push_back(slots);
      };
      if (!dag.parents.empty()) {
        std::for_each(dag.parents[a].begin(), dag.parents[a].end(), add);
        std::for_each(dag.parents[b].begin(), dag.parents[b].end(), add);
      }
      const double plain = by_degrees[score.blocks[a].size() * score.blocks[b].size()];
      score.penalties[a * nodes + b] = score.penalties[b * nodes + a] =
          model.table.count == 1 ? plain : pair_penalty({model.nodes[a], model.nodes[b], given, plain, multiple}, associators[slot]);
    }
  });
  return score;
}

}  // namespace causalmine
