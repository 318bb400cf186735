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

constexpr double kSpuriousLevel = 0.01;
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

// Scratch space for one thread.
class PairPenalties {
 public:
  PairPenalties(const CopulaModel& model, const OrderedDag& dag, double multiple, Simd simd)
      : model_(&model), dag_(&dag), associator_(model.table, simd) {
    const double bic = std::log(model.table.rows);
    // From about 50 nodes up, this keeps the number of pairs that pass by chance from growing.
    const double among_many = 4 * std::log(static_cast<double>(model.nodes.size()) / 7);
    least_share_ = std::max(bic, among_many) / (bic * std::max(multiple, 1.0));
  }

  // `plain` is the penalty if no value were latent.
  double of(int a, int b, double plain) {
    const CopulaNode& x = model_->nodes[a];
    const CopulaNode& y = model_->nodes[b];
    const bool may_be_spurious = x.as_indicators && y.as_indicators && !dag_->parents.empty();
    if (model_->table.count == 1 && !may_be_spurious) return plain * std::max(least_share_, 1.0);
    given_.clear();
    curves_.clear();
    if (!dag_->parents.empty()) {
      for (const int parent : dag_->parents[a]) give(parent, b);
      for (const int parent : dag_->parents[b]) give(parent, a);
    }
    const std::optional<Association> scored = associator_.measure(x.reading(), y.reading(), given_);
    if (!scored) return plain;
    // Chance gains grow in proportion to the inflation, so that share must. The further
    // margin guards against the search's many tries; growing it as fast would trade weak true edges
    // between discrete variables for cheap false ones between continuous variables.
    const double inflation = scored->inflation;
    const double penalty = plain * std::max(inflation * least_share_, std::sqrt(inflation));
    if (!may_be_spurious) return penalty;

    // A false edge makes a triangle, in which the shared cause can as well be put last.
    double spurious = spurious_gain(x, y);
    const std::size_t parents = given_.size();
    for (const int node : dag_->order) {
      if (dag_->has_arc(a, node) && dag_->has_arc(b, node)) give(node, a);
    }
    if (given_.size() > parents) spurious = std::max(spurious, spurious_gain(x, y));
    return penalty + kSpuriousMargin * spurious;
  }

 private:
  void give(int node, int unless) {
    const Span slots = model_->nodes[node].reading();
    const auto same = [&](Span other) { return other.begin == slots.begin; };
    if (node == unless || std::any_of(given_.begin(), given_.end(), same)) return;
    given_.push_back(slots);
    if (model_->nodes[node].has_curve()) curves_.push_back(model_->nodes[node].slots.curve);
  }

  // Two sets of indicators also gain from the curve of a shared cause, which the test sees through.
  double spurious_gain(const CopulaNode& x, const CopulaNode& y) {
    const TestedSlots pair = tested_slots(x, y, !given_.empty());
    std::vector<Span> given = given_;
    if (pair.curved) given.insert(given.end(), curves_.begin(), curves_.end());
    const std::optional<Association> tested = associator_.measure(pair.x, pair.y, given);
    if (!tested || chi_square_tail(tested->statistic, tested->degrees) < kSpuriousLevel) return 0;
    const std::optional<Association> scored = associator_.measure(x.reading(), y.reading(), given_);
    return scored ? scored->statistic * scored->inflation : 0;
  }

  const CopulaModel* model_;
  const OrderedDag* dag_;
  // The share of the penalty that chance alone calls for: BIC's, or more among very many nodes.
  double least_share_ = 1;
  Associator associator_;
  std::vector<Span> given_;
  std::vector<Span> curves_;
};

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
  std::vector<PairPenalties> penalties(context.threads(), {model, dag, multiple, context.simd()});
  context.parallel_for(nodes, [&](std::size_t a, int slot) {
    for (std::size_t b = 0; b < a; ++b) {
      context.checkpoint();
      const double plain = by_degrees[score.blocks[a].size() * score.blocks[b].size()];
      score.penalties[a * nodes + b] = score.penalties[b * nodes + a] =
          penalties[slot].of(static_cast<int>(a), static_cast<int>(b), plain);
    }
  });
  return score;
}

}  // namespace causalmine
