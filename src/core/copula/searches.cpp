#include "core/copula/searches.h"

#include <algorithm>
#include <functional>

#include "core/copula/calibrated_test.h"
#include "core/copula/copula_score.h"
#include "core/copula/table_draw.h"
#include "core/graph/gaussian_test.h"

namespace causalmine {
namespace {

// Enough to explain nearly every missing edge; all of them would fill the memory.
constexpr std::size_t kDrawsWithSeparations = 3;

using DrawSearch = std::function<SearchResult(std::size_t draw, const Context& context)>;
using ModelSearch = std::function<SearchResult(const CopulaModel& model, const Context& context)>;

// Progress counts a step per node and draw, as the order search does.
SearchResult vote_over_draws(const SearchRequest& request, const DrawSearch& search) {
  std::vector<SearchResult> results(request.votes.draws);
  request.context.begin_phase("Searching the draws", results.size() * request.knowledge.nodes());
  request.context.parallel_for(results.size(), [&](std::size_t draw, int /*slot*/) {
    results[draw] = search(draw, request.context.with_threads(1));
    if (draw >= kDrawsWithSeparations) results[draw].separations = {};
  });
  return vote(results, request.votes.threshold, request.knowledge, request.context);
}

SearchResult vote_over_tables(const CopulaModel& model, const SearchRequest& request,
                              const ModelSearch& search) {
  return vote_over_draws(request, [&](std::size_t draw, const Context& context) {
    Stream stream(request.votes.key, {draw});
    const std::vector<double> table =
        draw_table(model.table, draw % model.table.count, stream, context);
    CopulaModel drawn = model;
    drawn.table.mean = table.data();
    return search(drawn, context);
  });
}

SearchResult run_pc_on_draw(IndependenceTest& test, PcOptions options, const Knowledge& knowledge,
                            const Context& context) {
  options.report_progress = false;
  SearchResult result = run_pc(test, options, knowledge, context);
  context.advance(knowledge.nodes());
  return result;
}

// Lists where the best graph without the knowledge breaks it.
void add_disagreements(SearchResult& result, const SearchResult& unconstrained,
                       const Knowledge& knowledge) {
  std::vector<Arc> joined;
  for (const Edge& edge : unconstrained.edges) {
    joined.insert(joined.end(), {{edge.from, edge.to}, {edge.to, edge.from}});
    if (knowledge.cannot_join(edge.from, edge.to)) {
      result.conflicts.push_back({ConflictKind::forbidden_dependent, edge.from, edge.to});
    } else if (edge.directed() && knowledge.forbidden(edge.from, edge.to)) {
      result.conflicts.push_back({ConflictKind::against_knowledge, edge.from, edge.to});
    }
  }
  std::sort(joined.begin(), joined.end());
  for (int child = 0; child < knowledge.nodes(); ++child) {
    for (const int parent : knowledge.required_parents(child)) {
      if (std::binary_search(joined.begin(), joined.end(), Arc{parent, child})) continue;
      result.conflicts.push_back({ConflictKind::required_separated, parent, child});
    }
  }
  sort_uniquely(result.conflicts);
}

}  // namespace

SearchResult copula_pc(const CopulaModel& model, const PcOptions& options,
                       const SearchRequest& request) {
  CalibratedTest test(model, request.context);
  SearchResult result;
  if (request.votes.draws == 0) {
    result = run_pc(test, options, request.knowledge, request.context);
  } else {
    result =
        vote_over_tables(model, request, [&](const CopulaModel& drawn, const Context& context) {
          CalibratedTest drawn_test(drawn, context);
          return run_pc_on_draw(drawn_test, options, request.knowledge, context);
        });
  }
  describe_edges(result, test, request.context);
  add_marginal_p_values(result, test, request.context);
  return result;
}

SearchResult published_stable_pc(const CorrelationDraws& correlations, const PcOptions& options,
                                 const SearchRequest& request) {
  const auto test_on = [&](const double* values, const Context& context) {
    return GaussianTest({{values, request.knowledge.nodes()}, correlations.rows}, context);
  };
  SearchResult result = vote_over_draws(request, [&](std::size_t draw, const Context& context) {
    GaussianTest test = test_on(correlations.draws[draw], context);
    return run_pc_on_draw(test, options, request.knowledge, context);
  });
  GaussianTest test = test_on(correlations.mean, request.context);
  describe_edges(result, test, request.context);
  add_marginal_p_values(result, test, request.context);
  return result;
}

SearchResult copula_boss(const CopulaModel& model, const BossOptions& options,
                         const SearchRequest& request) {
  const Knowledge& knowledge = request.knowledge;
  const Context& context = request.context;
  context.begin_phase("Searching orders", (2 + static_cast<std::size_t>(options.restarts)) *
                                              model.nodes.size() * (knowledge.empty() ? 1 : 2));
  // A first graph says what each pair's information should be measured given.
  OrderedDag dag = search_orders(copula_score(model, options.penalty, {}, context), knowledge,
                                 {model.order}, context);
  const ScoreModel score = copula_score(model, options.penalty, dag, context);
  dag = search_orders(score, knowledge, {dag.order, options.restarts}, context);

  SearchResult result =
      request.votes.draws == 0
          ? result_from_dag(dag.arcs(), knowledge, context)
          : vote_over_tables(model, request, [&](const CopulaModel& drawn, const Context& within) {
              ScoreModel drawn_score = score;
              set_correlations(drawn_score, drawn);
              return result_from_dag(
                  search_orders(drawn_score, knowledge, {dag.order}, within).arcs(), knowledge,
                  within);
            });
  if (!knowledge.empty()) {
    const Knowledge nothing(knowledge.nodes());
    const OrderedDag free = search_orders(score, nothing, {dag.order, options.restarts}, context);
    if (free.score > dag.score + decisive_gain(score))
      add_disagreements(result, result_from_dag(free.arcs(), nothing, context), knowledge);
  }
  CalibratedTest test(model, context);
  describe_edges(result, test, context);
  return result;
}

}  // namespace causalmine
