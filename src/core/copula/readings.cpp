#include "core/copula/readings.h"

#include <algorithm>
#include <cmath>

#include "core/copula/calibrated_test.h"
#include "core/copula/copula_score.h"

namespace causalmine {
namespace {

// Lower than the default of the search, so that weak neighbours count.
constexpr double kPenalty = 1.5;
// A pair's misfit is -2 log p. It speaks for a reading that fits it by how far the other's misfit
// passes this. A pair that neither fits is a real edge, and says nothing.
constexpr double kMostFittingMisfit = 5;
// One pair brings at most this much evidence, and it takes more to settle a reading.
constexpr double kMostPairEvidence = 10;
// The copula's own reading stands until the other has this much evidence.
constexpr double kEvidenceToSwitch = 7;
// A few passes over the nodes of a large graph place their neighbours well enough.
constexpr int kMostMoves = 1000;
// The pairs among this many neighbours are evidence enough.
constexpr std::size_t kMostNeighbours = 12;

Nodes neighbours_of(const OrderedDag& dag, int node) {
  Nodes neighbours;
  for (const int other : dag.order) {
    const bool adjacent = dag.has_arc(other, node) || dag.has_arc(node, other);
    if (adjacent && neighbours.size() < kMostNeighbours) neighbours.push_back(other);
  }
  return neighbours;
}

// The pairs of a node's neighbours, colliders too, since the wrong reading can make one.
std::vector<Arc> flanking_pairs(const OrderedDag& dag, int node) {
  const Nodes neighbours = neighbours_of(dag, node);
  std::vector<Arc> pairs;
  for (std::size_t late = 1; late < neighbours.size(); ++late) {
    for (std::size_t early = 0; early < late; ++early)
      pairs.push_back({neighbours[early], neighbours[late]});
  }
  return pairs;
}

// Weighs one node's readings, on a copy of the model in which it may settle them.
class Judge {
 public:
  Judge(CopulaModel model, const OrderedDag& dag, const Context& context)
      : model_(std::move(model)),
        dag_(dag),
        context_(context),
        test_(model_, context.with_threads(1)) {}

  void settle(int node, bool observed) {
    model_.nodes[node].observed = observed;
    model_.nodes[node].undecided = false;
  }

  // Leaves the node settled in either reading.
  double evidence(int node) {
    double total = 0;
    for (const Arc& pair : flanking_pairs(dag_, node)) {
      context_.checkpoint();
      const double latent = excess_misfit(pair, node, Reading::latent);
      const double observed = excess_misfit(pair, node, Reading::observed);
      // Around a collider, the wrong reading can fit by cancelling what the pair has in common.
      if ((latent == 0) != (observed == 0)) {
        total += std::min(excess_misfit(pair, node, Reading::left_out), latent + observed) *
                 (latent == 0 ? -1 : 1);
      }
    }
    return total;
  }

 private:
  enum class Reading { latent, observed, left_out };

  // Given the node and the parents of either end.
  double excess_misfit(const Arc& pair, int node, Reading reading) {
    const bool observed = reading == Reading::observed;
    settle(node, observed);
    const CopulaNode& a = model_.nodes[pair.from];
    const CopulaNode& b = model_.nodes[pair.to];
    double best_p = 0;
    for (const int end : {pair.from, pair.to}) {
      Nodes given;
      std::copy_if(dag_.parents[end].begin(), dag_.parents[end].end(), std::back_inserter(given),
                   [&](int parent) { return parent != node && parent != pair.from; });
      if (reading != Reading::left_out) given.push_back(node);
      // The pair's latent values were imputed from the node's scale, and would speak for it.
      const auto slots = [&](const CopulaNode& one) {
        return one.reading(observed || one.as_indicators);
      };
      best_p = std::fmax(best_p, test_.test_slots({slots(a), slots(b)}, given, 0).p_value);
    }
    return std::clamp(-2 * std::log(best_p) - kMostFittingMisfit, 0.0, kMostPairEvidence);
  }

  CopulaModel model_;
  const OrderedDag& dag_;
  const Context& context_;
  CalibratedTest test_;
};

void weigh_in_graph(CopulaModel& model, const OrderedDag& dag, const Context& context) {
  const CopulaModel before = model;
  context.parallel_for(model.nodes.size(), [&](std::size_t index, int /*slot*/) {
    CopulaNode& node = model.nodes[index];
    if (!node.has_two_readings()) return;
    node.evidence = Judge(before, dag, context).evidence(static_cast<int>(index));
    node.observed = node.evidence > kMostPairEvidence;
    node.undecided = std::fabs(node.evidence) <= kMostPairEvidence;
  });
  // Where either of two nodes could explain a pair, neither has evidence while the other is open.
  Judge judge(model, dag, context);
  for (const int node : dag.order)
    judge.settle(
        node, model.nodes[node].observed ||
                  (model.nodes[node].undecided && model.nodes[node].evidence > kEvidenceToSwitch));
  for (const int index : dag.order) {
    CopulaNode& node = model.nodes[index];
    if (!node.undecided) continue;
    node.observed = judge.evidence(index) > kEvidenceToSwitch;
    judge.settle(index, node.observed);
  }
}

}  // namespace

std::vector<int> weigh_readings(CopulaModel& model, const Context& context) {
  const auto has_choice = [](const CopulaNode& node) { return node.has_two_readings(); };
  if (std::none_of(model.nodes.begin(), model.nodes.end(), has_choice)) return {};
  // Read as observed, every node keeps its true neighbours, even those on which its effect is not
  // monotone. The second graph is rid of the false edges that this reading adds.
  for (CopulaNode& node : model.nodes) {
    if (node.has_two_readings()) node.observed = node.undecided = true;
  }
  const Knowledge nothing(static_cast<int>(model.nodes.size()));
  OrderedDag dag{model.order, {}, 0};
  for (int graph = 0; graph < 2; ++graph) {
    context.begin_phase("Reading the categories", model.nodes.size());
    dag = search_orders(copula_score(model, kPenalty, dag, context), nothing,
                        {dag.order, 0, kMostMoves}, context);
    weigh_in_graph(model, dag, context);
  }
  model.order = dag.order;

  std::vector<int> categories;
  for (const int index : dag.order) {
    CopulaNode& node = model.nodes[index];
    if (!node.has_two_readings()) continue;
    if (node.observed) categories.push_back(index);
    const Nodes neighbours = neighbours_of(dag, index);
    // Indicators often all but determine a node, and its latent values are then mostly noise.
    const auto indicators = std::count_if(neighbours.begin(), neighbours.end(), [&](int other) {
      return model.nodes[other].as_indicators;
    });
    if (node.undecided && 2 * static_cast<std::size_t>(indicators) > neighbours.size())
      node.observed = true;
    // Allowing for both readings costs power. Where the evidence leans to the copula's own, that
    // is worth it only if a lone pair would otherwise choose the reading it is then tested under.
    node.undecided =
        node.undecided && (node.observed || node.evidence > 0 || neighbours.size() <= 2);
  }
  return categories;
}

}  // namespace causalmine
