// Best order score search (Andrews et al. 2023), with restarts near the best order so far.
#pragma once

#include <limits>
#include <vector>

#include "core/graph/knowledge.h"
#include "core/order/score.h"

namespace causalmine {

struct OrderOptions {
  // Empty for an order of the search's own. It need not obey the knowledge.
  Nodes start;
  int restarts = 0;
  // Per climb.
  int most_moves = std::numeric_limits<int>::max();
};

struct OrderedDag {
  Nodes order;
  std::vector<Nodes> parents;
  double score = 0;

  bool has_arc(int from, int to) const;
  std::vector<Arc> arcs() const;
};

// Of many graphs, one wins narrowly by chance. To count as better it must gain half of what an
// edge costs.
double decisive_gain(const ScoreModel& model);

// Advances the context once per node per climb. The restarts follow a fixed stream, so one model
// has one result, however its nodes are numbered.
OrderedDag search_orders(const ScoreModel& model, const Knowledge& knowledge,
                         const OrderOptions& options, const Context& context);

}  // namespace causalmine
