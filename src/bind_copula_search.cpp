#include <algorithm>
#include <vector>

#include "bind_graph.h"
#include "core/copula/calibrated_test.h"
#include "core/copula/searches.h"
#include "core/random/truncated_normal.h"

namespace causalmine {
namespace {

// The `model` of a fit, which must outlive the result. Users can edit a fit, so nothing in it is
// trusted as an index.
CopulaModel view_model(const Rcpp::List& stored) {
  const Rcpp::List table = stored["table"];
  const Rcpp::List nodes = stored["nodes"];
  const NumberColumn mean = view_numbers(table["mean"]);
  const NumberColumn deviations = view_numbers(table["deviations"]);
  CopulaModel model{{Rcpp::as<std::size_t>(table["slots"]), Rcpp::as<std::size_t>(table["count"]),
                     Rcpp::as<double>(table["rows"]), mean.reals, deviations.integers},
                    {},
                    Rcpp::as<std::vector<int>>(stored["order"])};
  const std::size_t slots = model.table.slots;
  bool intact = mean.reals != nullptr && mean.rows == slots * slots &&
                deviations.integers != nullptr && model.table.count > 0 &&
                deviations.rows == slots * (slots - 1) / 2 * model.table.stride();
  const auto field = [&](const char* name) { return Rcpp::as<std::vector<double>>(nodes[name]); };
  const std::vector<double> ends[] = {field("latent_begin"),   field("latent_end"),
                                      field("observed_begin"), field("observed_end"),
                                      field("curve_begin"),    field("curve_end")};
  const std::vector<double> evidence = field("evidence");
  const std::vector<double> as_indicators = field("as_indicators");
  const std::vector<double> observed = field("observed");
  const std::vector<double> undecided = field("undecided");
  for (std::size_t k = 0; k < evidence.size(); ++k) {
    const auto span = [&](const std::vector<double>& begin, const std::vector<double>& end) {
      intact = intact && 0 <= begin.at(k) && begin[k] <= end.at(k) &&
               end[k] <= static_cast<double>(slots);
      return intact ? Span{static_cast<std::size_t>(begin[k]), static_cast<std::size_t>(end[k])}
                    : Span{};
    };
    model.nodes.push_back({{span(ends[0], ends[1]), span(ends[2], ends[3]), span(ends[4], ends[5])},
                           as_indicators.at(k) != 0,
                           observed.at(k) != 0,
                           undecided.at(k) != 0,
                           evidence[k]});
    const NodeSlots& own = model.nodes.back().slots;
    intact = intact && own.latent.size() > 0 && own.observed.size() > 0;
  }
  const auto is_node = [&](int node) {
    return node >= 0 && node < static_cast<int>(evidence.size());
  };
  Nodes distinct = model.order;
  sort_uniquely(distinct);
  intact = intact && std::all_of(distinct.begin(), distinct.end(), is_node) &&
           (model.order.empty() ||
            (distinct.size() == evidence.size() && model.order.size() == evidence.size()));
  if (!intact)
    abort_in_r("bad_argument", "The fit has been altered. Make it again with copula_fit().");
  return model;
}

VoteOptions read_votes(const Rcpp::List& votes) {
  return {Rcpp::as<std::size_t>(votes["draws"]), Rcpp::as<double>(votes["threshold"]),
          as_key(votes["key"])};
}

// `request` holds `knowledge` and `votes`.
Rcpp::List run_search(const Rcpp::List& request, const Rcpp::List& runtime,
                      const std::function<SearchResult(const SearchRequest&)>& search) {
  const Knowledge knowledge = read_knowledge(request["knowledge"]);
  const VoteOptions votes = read_votes(request["votes"]);
  SearchResult result;
  run_job(runtime, [&](const Context& context) { result = search({knowledge, votes, context}); });
  return wrap_result(result);
}

}  // namespace
}  // namespace causalmine

// [[Rcpp::export(rng = false)]]
Rcpp::List copula_pc_cpp(const Rcpp::List& stored, const Rcpp::List& options,
                         const Rcpp::List& request, const Rcpp::List& runtime) {
  using namespace causalmine;
  const CopulaModel model = view_model(stored);
  const PcOptions pc_options = read_pc_options(options);
  return run_search(request, runtime, [&](const SearchRequest& search) {
    return copula_pc(model, pc_options, search);
  });
}

// `stored` holds `cor`, `n`, and as many `draws` as there are votes.
// [[Rcpp::export(rng = false)]]
Rcpp::List published_stable_pc_cpp(const Rcpp::List& stored, const Rcpp::List& options,
                                   const Rcpp::List& request, const Rcpp::List& runtime) {
  using namespace causalmine;
  const NumberColumn mean = view_numbers(stored["cor"]);
  const NumberColumn draws = view_numbers(stored["draws"]);
  CorrelationDraws correlations{mean.reals, {}, Rcpp::as<double>(stored["n"])};
  for (std::size_t at = 0; at < draws.rows; at += mean.rows)
    correlations.draws.push_back(draws.reals + at);
  const PcOptions pc_options = read_pc_options(options);
  return run_search(request, runtime, [&](const SearchRequest& search) {
    return published_stable_pc(correlations, pc_options, search);
  });
}

// [[Rcpp::export(rng = false)]]
Rcpp::List copula_boss_cpp(const Rcpp::List& stored, const Rcpp::List& options,
                           const Rcpp::List& request, const Rcpp::List& runtime) {
  using namespace causalmine;
  const CopulaModel model = view_model(stored);
  const BossOptions boss_options{Rcpp::as<double>(options["penalty"]),
                                 Rcpp::as<int>(options["restarts"])};
  return run_search(request, runtime, [&](const SearchRequest& search) {
    return copula_boss(model, boss_options, search);
  });
}

// `nodes` holds x, y and then the conditioning set, from 0. One test is too short to need a job.
// [[Rcpp::export(rng = false)]]
double copula_test_cpp(const Rcpp::List& stored, const std::vector<int>& nodes) {
  using namespace causalmine;
  const CopulaModel model = view_model(stored);
  Monitor monitor;
  CalibratedTest test(model, Context({}, monitor));
  return test.test(nodes[0], nodes[1], {nodes.begin() + 2, nodes.end()}, 0).p_value;
}

// Repeats the sampler's step on one truncated normal per cell, for the tests of its tails.
// [[Rcpp::export(rng = false)]]
std::vector<double> truncated_normals_cpp(const Rcpp::List& normal, double key,
                                          const Rcpp::List& runtime) {
  using namespace causalmine;
  const auto filled = [&](const char* name) {
    return std::vector<float>(kMostTruncatedCells, Rcpp::as<float>(normal[name]));
  };
  const std::vector<float> mean = filled("mean");
  const std::vector<float> lower = filled("lower");
  const std::vector<float> upper = filled("upper");
  std::vector<float> values(mean.size(), std::clamp(mean[0], lower[0], upper[0]));
  const TruncatedCells cells{mean.data(),
                             lower.data(),
                             upper.data(),
                             values.data(),
                             values.size(),
                             Rcpp::as<float>(normal["sd"]),
                             Rcpp::as<bool>(normal["one_sided"])};
  const auto jitters = Rcpp::as<std::vector<float>>(normal["jitters"]);
  std::vector<double> drawn;
  run_job(runtime, [&](const Context& context) {
    Stream stream(as_key(key), {});
    for (const float jitter : jitters) {
      redraw_truncated(context.simd(), cells, jitter, stream);
      drawn.insert(drawn.end(), values.begin(), values.end());
    }
  });
  return drawn;
}
