#include "core/order/order_search.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/order/grow_shrink_tree.h"
#include "core/random/stream.h"

namespace causalmine {
namespace {

constexpr std::size_t kCachedChoices = 20'000'000;
// With fewer nodes, one move is too short to share among threads.
constexpr int kFewestNodesForThreads = 120;
constexpr int kNodesPerTask = 16;
// Scores that differ by less are those of equivalent graphs.
constexpr double kLeastGain = 1e-3;

bool must_precede(const Knowledge& knowledge, int a, int b) {
  return knowledge.later(b, a) || knowledge.required(a, b);
}

// The nearest order that obeys the knowledge: each node waits for those that must precede it.
Nodes obey(const Nodes& order, const Knowledge& knowledge) {
  if (knowledge.empty()) return order;
  std::vector<int> waits(order.size());
  for (const int a : order) {
    for (const int b : order) waits[b] += static_cast<int>(must_precede(knowledge, a, b));
  }
  Nodes obeying;
  while (obeying.size() < order.size()) {
    const int next =
        *std::find_if(order.begin(), order.end(), [&](int node) { return waits[node] == 0; });
    obeying.push_back(next);
    waits[next] = -1;
    for (const int b : order) waits[b] -= static_cast<int>(must_precede(knowledge, next, b));
  }
  return obeying;
}

// Effects inherit the associations of their causes, so the least associated nodes start first.
Nodes order_by_association(const ScoreModel& model) {
  std::vector<double> association(model.nodes());
  for (int node = 0; node < model.nodes(); ++node) {
    const Span block = model.blocks[node];
    const double* first = model.row(block.begin);
    const double squares =
        std::inner_product(first, first + block.size() * model.stride, first, 0.0);
    association[node] = squares / static_cast<double>(block.size());
  }
  Nodes order(model.nodes());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](int a, int b) { return association[a] < association[b]; });
  return order;
}

class Climber {
 public:
  Climber(const ScoreModel& model, const Knowledge& knowledge, const Context& context)
      : knowledge_(knowledge),
        context_(model.nodes() < kFewestNodesForThreads ? context.with_threads(1) : context),
        scorers_(context_.threads(), {model, context.simd()}),
        positions_(model.nodes()),
        scores_(model.nodes()),
        own_(model.nodes()),
        crossed_(model.nodes()) {
    for (int node = 0; node < model.nodes(); ++node)
      trees_.emplace_back(node, knowledge, kCachedChoices / model.nodes());
  }

  // Moves one node after another to its best place, until no move helps.
  OrderedDag climb(const Nodes& start, int most_moves) {
    order_ = obey(start, knowledge_);
    const int nodes = static_cast<int>(order_.size());
    for (int at = 0; at < nodes; ++at) positions_[order_[at]] = at;
    for (const int node : order_) scores_[node] = parents_of(node).score;
    const Nodes turns = order_;
    for (int turn = 0, idle = 0; idle < nodes && turn < most_moves; ++turn) {
      idle = move_to_best(turns[turn % nodes]) ? 1 : idle + 1;
      if (turn < nodes) context_.advance();
    }
    OrderedDag dag{order_, {}, 0};
    for (int node = 0; node < nodes; ++node) dag.parents.push_back(parents_of(node).parents);
    for (const int node : order_) dag.score += scores_[node];
    return dag;
  }

 private:
  const ScoredParents& parents_of(int node) {
    context_.checkpoint();
    return trees_[node].best_parents({positions_, positions_[node]}, scorers_[0]);
  }

  // The places that knowledge leaves open to a node.
  Span window(int node) const {
    std::size_t begin = positions_[node];
    std::size_t end = begin + 1;
    while (begin > 0 && !must_precede(knowledge_, order_[begin - 1], node)) --begin;
    while (end < order_.size() && !must_precede(knowledge_, node, order_[end])) ++end;
    return {begin, end};
  }

  // For each place, the node's own score there, and the score of the node now in that place once
  // the two have crossed. Each tree belongs to one task.
  void score_places(int node, Span places) {
    const int from = positions_[node];
    const std::size_t tasks = 1 + (places.size() + kNodesPerTask - 1) / kNodesPerTask;
    context_.parallel_for(tasks, [&](std::size_t task, int slot) {
      const int begin =
          static_cast<int>(places.begin + (task == 0 ? 0 : (task - 1) * kNodesPerTask));
      const int end = task == 0 ? static_cast<int>(places.end)
                                : std::min(begin + kNodesPerTask, static_cast<int>(places.end));
      for (int at = begin; at < end; ++at) {
        context_.checkpoint();
        if (task == 0) {
          own_[at] =
              trees_[node]
                  .best_parents({positions_, at > from ? at + 1 : at, node, false}, scorers_[slot])
                  .score;
        } else if (at != from) {
          crossed_[at] = trees_[order_[at]]
                             .best_parents({positions_, at, node, at < from}, scorers_[slot])
                             .score;
        }
      }
    });
  }

  bool move_to_best(int node) {
    const int from = positions_[node];
    const Span places = window(node);
    score_places(node, places);
    int best = from;
    double best_gain = 0;
    for (const int step : {-1, 1}) {
      double others = 0;
      for (int at = from + step;
           at >= static_cast<int>(places.begin) && at < static_cast<int>(places.end); at += step) {
        others += crossed_[at] - scores_[order_[at]];
        const double gain = others + own_[at] - scores_[node];
        if (gain <= best_gain + kLeastGain) continue;
        best_gain = gain;
        best = at;
      }
    }
    const int step = best < from ? -1 : 1;
    for (int at = from; at != best; at += step) {
      order_[at] = order_[at + step];
      positions_[order_[at]] = at;
      scores_[order_[at]] = crossed_[at + step];
    }
    order_[best] = node;
    positions_[node] = best;
    scores_[node] = own_[best];
    return best != from;
  }

  const Knowledge& knowledge_;
  Context context_;
  std::vector<Scorer> scorers_;
  std::vector<GrowShrinkTree> trees_;
  Nodes order_;
  std::vector<int> positions_;
  std::vector<double> scores_;
  std::vector<double> own_;
  std::vector<double> crossed_;
};

}  // namespace

bool OrderedDag::has_arc(int from, int to) const {
  return std::find(parents[to].begin(), parents[to].end(), from) != parents[to].end();
}

std::vector<Arc> OrderedDag::arcs() const {
  std::vector<Arc> all;
  for (int child = 0; child < static_cast<int>(parents.size()); ++child) {
    for (const int parent : parents[child]) all.push_back({parent, child});
  }
  return all;
}

double decisive_gain(const ScoreModel& model) {
  return 0.5 * *std::min_element(model.penalties.begin(), model.penalties.end());
}

OrderedDag search_orders(const ScoreModel& model, const Knowledge& knowledge,
                         const OrderOptions& options, const Context& context) {
  Climber climber(model, knowledge, context);
  OrderedDag best = climber.climb(
      options.start.empty() ? order_by_association(model) : options.start, options.most_moves);
  OrderedDag current = best;
  const double margin = decisive_gain(model);
  Stream stream(0, {});
  const int swaps = 1 + static_cast<int>(std::log(model.nodes()));
  for (int restart = 0; restart < options.restarts; ++restart) {
    Nodes order = current.order;
    for (int swap = 0; swap < swaps; ++swap) {
      const std::size_t first = stream.below(order.size());
      std::swap(order[first], order[stream.below(order.size())]);
    }
    // Taking ties lets the search drift through the orders of an equivalence class.
    OrderedDag found = climber.climb(order, options.most_moves);
    if (found.score > current.score - kLeastGain) current = std::move(found);
    if (current.score > best.score + margin) best = current;
  }
  return best;
}

}  // namespace causalmine
