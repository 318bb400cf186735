#include "core/ancestral/copula_fci.h"

#include <vector>

#include "core/ancestral/fci.h"
#include "core/ancestral/mixed_graph.h"
#include "core/copula/resample.h"

namespace causalmine::ancestral {
namespace {

// An edge counts for a direction if it has one arrowhead.
void count_edges(const std::vector<std::vector<Edge>>& resampled, SearchResult& result) {
  result.voted = true;
  for (Edge& edge : result.edges) edge.frequency = {0, 0, 0};
  for (const std::vector<Edge>& edges : resampled) {
    const MixedGraph graph(result.nodes, edges);
    for (Edge& edge : result.edges) {
      const Link* link = graph.link(edge.from, edge.to);
      if (link == nullptr) continue;
      ++edge.frequency.adjacent;
      if (link->bidirected()) continue;
      if (link->far == EndMark::arrow) ++edge.frequency.forward;
      if (link->near == EndMark::arrow) ++edge.frequency.backward;
    }
  }
  const auto runs = static_cast<double>(resampled.size());
  for (Edge& edge : result.edges) {
    const auto [adjacent, forward, backward] = edge.frequency;
    edge.frequency = {adjacent / runs, forward / runs, backward / runs};
  }
}

}  // namespace

SearchResult copula_fci(const CopulaModel& model, const BossOptions& start, double alpha,
                        const SearchRequest& request) {
  const Knowledge& knowledge = request.knowledge;
  const Context& context = request.context;
  Refuter refuter = refuter_for(model, start, context);
  PcOptions options{alpha};
  options.report_progress = false;
  const auto search = [&](const CopulaModel& searched, const BossOptions& boss,
                          const Context& within) {
    const BestDag best = best_dag(searched, boss, refuter, knowledge, within);
    TableTest test(searched, within);
    return run_targeted_fci({test, options, knowledge, within}, best.dag.arcs());
  };
  context.begin_phase("Searching orders",
                      (2 + static_cast<std::size_t>(start.restarts)) * model.nodes.size());
  SearchResult result = search(model, start, context);
  if (request.votes.draws > 0) {
    std::vector<std::vector<Edge>> resampled(request.votes.draws);
    context.begin_phase("Searching the draws", resampled.size() * model.nodes.size());
    context.parallel_for(resampled.size(), [&](std::size_t draw, int /*slot*/) {
      const Context alone = context.with_threads(1);
      const Resample drawn = resample(model, draw, Stream(request.votes.key, {draw}), alone);
      resampled[draw] = search(drawn.model, {start.penalty, 0}, alone).edges;
    });
    count_edges(resampled, result);
  }
  TableTest test(model, context);
  describe_edges(result, test, context);
  return result;
}

}  // namespace causalmine::ancestral
