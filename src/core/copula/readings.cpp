#include "core/copula/readings.h"

#include <algorithm>
#include <cmath>

#include "core/copula/calibrated_test.h"
#include "core/copula/copula_score.h"

namespace causalmine {
namespace {

// Lower than the default of the search, so that weak neighbours count.
constexpr double kPenalty = 1.5;
constexpr int kMostRounds = 2;
// The copula's own reading stands until the other has this much evidence.
constexpr double kEvidenceToSwitch = 4;
// One pair brings at most this much evidence, and it takes more to settle a reading.
constexpr double kMostPairEvidence = 12;
// The pairs among this many neighbours are evidence enough.
constexpr std::size_t kMostNeighbours = 12;

bool holds(const Nodes& nodes, int node) {
  return std::find(nodes.begin(), nodes.end(), node) != nodes.end();
}

// The pairs of a node's neighbours, colliders too, since the wrong reading can make one.
std::vector<Arc> flanking_pairs(const OrderedDag& dag, int node) {
  const Nodes& parents = dag.parents[node];
  Nodes neighbours;
  for (const int other : dag.order) {
    if (neighbours.size() < kMostNeighbours &&
        (holds(parents, other) || holds(dag.parents[other], node)))
      neighbours.push_back(other);
  }
  std::vector<Arc> pairs;
  for (auto late = neighbours.begin(); late != neighbours.end(); ++late) {
    for (auto early = neighbours.begin(); early != late; ++early) pairs.push_back({*early, *late});
  }
  return pairs;
}

// Weighs one node's readings, on a copy of the model in which it may settle them.
class Judge {
 public:
  Judge(const CopulaModel& model, const OrderedDag& dag, const Context& context)
      : model_(model), dag_(dag), context_(context), test_(model_, context.with_threads(1)) {}

  void settle(int node, bool observed) {
    model_.nodes[node].observed = observed;
    model_.nodes[node].undecided = false;
  }

  double evidence(int node) {
    const CopulaNode before = model_.nodes[node];
    double total = 0;
    for (const Arc& pair : flanking_pairs(dag_, node)) {
      context_.checkpoint();
      total += misfit(pair, node, false) - misfit(pair, node, true);
    }
    model_.nodes[node] = before;
    return total;
  }

 private:
  // How far the pair is from being separated by the node and the parents of either end. Past the
  // cap it is a real edge, which says nothing.
  double misfit(const Arc& pair, int node, bool observed) {
    settle(node, observed);
    double best_p = 0;
    for (const int end : {pair.from, pair.to}) {
      Nodes given;
      std::copy_if(dag_.parents[end].begin(), dag_.parents[end].end(), std::back_inserter(given),
                   [&](int parent) { return parent != node && parent != pair.from; });
      given.push_back(node);
      const TestResult result = test_.test(pair.from, pair.to, given, 0);
      if (result.made()) best_p = std::max(best_p, result.p_value);
    }
    return best_p > 0 ? std::min(kMostPairEvidence, -2 * std::log(best_p)) : kMostPairEvidence;
  }

  CopulaModel model_;
  const OrderedDag& dag_;
  const Context& context_;
  CalibratedTest test_;
};

// Says whether any node's better reading changed.
bool weigh_readings(CopulaModel& model, const OrderedDag& dag, const Context& context) {
  const CopulaModel before = model;
  context.parallel_for(model.nodes.size(), [&](std::size_t index, int /*slot*/) {
    CopulaNode& node = model.nodes[index];
    if (!node.has_two_readings()) return;
    node.evidence = Judge(before, dag, context).evidence(static_cast<int>(index));
    node.observed = node.evidence > kEvidenceToSwitch;
    node.undecided = std::fabs(node.evidence) <= kMostPairEvidence;
  });
  // Where either of two nodes could explain a pair, neither has evidence while the other is open.
  Judge judge(model, dag, context);
  for (const int node : dag.order) judge.settle(node, model.nodes[node].observed);
  bool changed = false;
  for (const int node : dag.order) {
    CopulaNode& open = model.nodes[node];
    if (open.undecided) open.observed = judge.evidence(node) > kEvidenceToSwitch;
    judge.settle(node, open.observed);
    changed = changed || open.observed != before.nodes[node].observed;
  }
  return changed;
}

}  // namespace

void choose_readings(CopulaModel& model, const Context& context) {
  const auto has_choice = [](const CopulaNode& node) { return node.has_two_readings(); };
  if (std::none_of(model.nodes.begin(), model.nodes.end(), has_choice)) return;
  const Knowledge nothing(static_cast<int>(model.nodes.size()));
  for (CopulaNode& node : model.nodes) node.undecided = node.has_two_readings();
  OrderedDag dag;
  for (int round = 0; round < kMostRounds; ++round) {
    context.begin_phase("Reading the categories", model.nodes.size());
    dag = search_orders(copula_score(model, kPenalty, dag, context), nothing, {dag.order}, context);
    if (!weigh_readings(model, dag, context)) break;
  }
  model.order = dag.order;
  // Allowing for both readings costs power. Where the evidence leans to the copula's own, that is
  // worth it only if a lone pair would otherwise choose the reading that it is then tested under.
  for (const int index : dag.order) {
    CopulaNode& node = model.nodes[index];
    node.undecided = node.undecided &&
                     (node.observed || node.evidence > 0 || flanking_pairs(dag, index).size() <= 1);
  }
}

}  // namespace causalmine
