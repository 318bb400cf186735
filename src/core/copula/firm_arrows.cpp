#include "core/copula/firm_arrows.h"

#include <algorithm>

#include "core/copula/resample.h"
#include "core/graph/extension.h"
#include "core/graph/search.h"

namespace causalmine {
namespace {

// An arrow that is a coin's toss passes this many once in 256 times.
constexpr std::size_t kResamples = 8;

std::vector<Family> class_of_resample(const GaussianScore& original, const CopulaModel& model,
                                      std::size_t draw, const Knowledge& knowledge,
                                      const Context& context) {
  auto score = std::make_shared<GaussianScore>(original);
  const std::vector<double> mean = resample_table(model, draw, Stream(0, {draw}), context);
  set_correlations(*score, model, mean.data());
  const OrderedDag dag =
      OrderSearch(score, knowledge, context).search(score->order_by_association(), 0);
  return list_families(knowledge.nodes(), result_from_dag(dag.arcs(), knowledge, context).edges);
}

}  // namespace

void mark_firm_arrows(SearchResult& result, const BestDag& best, const CopulaModel& model,
                      const Knowledge& knowledge, const Context& context) {
  // Each resample of a table of categories would cost as much as the search itself.
  const auto* table_score = dynamic_cast<const GaussianScore*>(best.search->score().get());
  std::vector<std::vector<Family>> resamples(table_score != nullptr ? kResamples : 0);
  context.begin_phase("Weighing the arrows", resamples.size() * model.nodes.size());
  context.parallel_for(resamples.size(), [&](std::size_t draw, int /*slot*/) {
    resamples[draw] =
        class_of_resample(*table_score, model, draw, knowledge, context.with_threads(1));
  });
  const double decisive = best.search->score()->decisive_gain();
  result.has_firm = true;
  for (Edge& edge : result.edges) {
    const auto differs = [&](const std::vector<Family>& families) {
      const Family& head = families[edge.to];
      return head.touches(edge.from) &&
             !std::binary_search(head.parents.begin(), head.parents.end(), edge.from);
    };
    edge.firm = edge.directed() &&
                (knowledge.forbidden(edge.to, edge.from) ||
                 (std::none_of(resamples.begin(), resamples.end(), differs) &&
                  best.search->cost_of_reversing(best.proposed, {edge.from, edge.to}) > decisive));
  }
}

}  // namespace causalmine
