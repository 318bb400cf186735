#include <algorithm>
#include <vector>

#include "bind_graph.h"
#include "core/copula/readings.h"
#include "core/copula/sampler.h"

namespace causalmine {
namespace {

// Spreads packed triangles over a matrix of all the data's columns.
class Unpacker {
 public:
  // `places` has the column of each ranked node.
  Unpacker(const std::vector<int>& places, std::size_t columns)
      : sources_(columns * columns, kAbsent) {
    for (std::size_t i = 0; i < places.size(); ++i) {
      for (std::size_t j = 0; j < i; ++j) {
        sources_[places[i] * columns + places[j]] = sources_[places[j] * columns + places[i]] =
            static_cast<int>(pair_index(i, j));
      }
    }
    for (std::size_t i = 0; i < columns; ++i) sources_[i * (columns + 1)] = kDiagonal;
  }

  std::size_t cells() const { return sources_.size(); }

  template <class T>
  void unpack(const std::vector<T>& packed, double diagonal, double* matrix) const {
    for (const int source : sources_)
      *matrix++ = source >= 0 ? packed[source] : (source == kDiagonal ? diagonal : absent_);
  }

  Rcpp::NumericVector wrap(const std::vector<double>& packed, double diagonal) const {
    Rcpp::NumericVector matrix(Rcpp::no_init(static_cast<R_xlen_t>(cells())));
    unpack(packed, diagonal, matrix.begin());
    return matrix;
  }

 private:
  static constexpr int kAbsent = -1;
  static constexpr int kDiagonal = -2;
  std::vector<int> sources_;
  double absent_ = NA_REAL;
};

template <class Items, class Field>
auto map_items(const Items& items, const Field& field) {
  std::vector<decltype(field(items[0]))> values(items.size());
  std::transform(items.begin(), items.end(), values.begin(), field);
  return values;
}

Rcpp::List wrap_nodes(const Design& design, const CopulaModel& model) {
  using Rcpp::Named;
  const auto slot = [&](Span NodeSlots::*reading, std::size_t Span::*end) {
    return map_items(design.slots,
                     [&](const NodeSlots& slots) { return static_cast<int>(slots.*reading.*end); });
  };
  return Rcpp::List::create(
      Named("kind") =
          map_items(design.margins, [](const Margin& m) { return static_cast<int>(m.kind) + 1; }),
      Named("segments") = map_items(
          design.margins, [](const Margin& m) { return static_cast<int>(m.segments.size()); }),
      Named("pooled") = map_items(design.margins, [](const Margin& m) { return m.pooled_levels; }),
      Named("latent_begin") = slot(&NodeSlots::latent, &Span::begin),
      Named("latent_end") = slot(&NodeSlots::latent, &Span::end),
      Named("observed_begin") = slot(&NodeSlots::observed, &Span::begin),
      Named("observed_end") = slot(&NodeSlots::observed, &Span::end),
      Named("evidence") =
          map_items(model.nodes, [](const CopulaNode& node) { return node.evidence; }),
      Named("observed") =
          map_items(model.nodes, [](const CopulaNode& node) { return node.observed; }),
      Named("undecided") =
          map_items(model.nodes, [](const CopulaNode& node) { return node.undecided; }));
}

}  // namespace
}  // namespace causalmine

// `columns` holds `values`, `unordered` and `places`, each variable's column (from 0) among the
// `count` of the data. Matrices come back as vectors over all of those columns.
// [[Rcpp::export(rng = false)]]
Rcpp::List copula_fit_cpp(const Rcpp::List& columns, const Rcpp::List& run,
                          const Rcpp::List& runtime) {
  using namespace causalmine;
  using Rcpp::Named;
  const Rcpp::List values = columns["values"];
  const Rcpp::LogicalVector unordered = columns["unordered"];
  const auto places = Rcpp::as<std::vector<int>>(columns["places"]);
  std::vector<MarginInput> inputs;
  for (R_xlen_t k = 0; k < values.size(); ++k)
    inputs.push_back({view_numbers(values[k]), unordered[k] == TRUE});
  const auto size = [&](const char* name) {
    return static_cast<std::size_t>(Rcpp::as<int>(run[name]));
  };
  const SamplerOptions options{size("chains"), size("warmup"), size("draws"), size("max_sweeps"),
                               as_key(run["key"])};

  Design design;
  Posterior posterior;
  StoredImputations imputations;
  CopulaModel model;
  run_job(runtime, [&](const Context& context) {
    design = make_design(context, inputs);
    posterior = sample_posterior(context, design, options);
    imputations = pool_imputations(
        context, {std::move(posterior.imputations), design.slot_count, design.rows});
    model = {imputations.view,
             map_items(design.slots, [](const NodeSlots& slots) { return CopulaNode{slots}; }),
             {}};
    choose_readings(model, context);
  });
  const Rcpp::List table = Rcpp::List::create(
      Named("mean") = imputations.mean, Named("deviations") = imputations.deviations,
      Named("slots") = static_cast<int>(design.slot_count),
      Named("count") = static_cast<int>(imputations.view.count),
      Named("rows") = imputations.view.rows);
  imputations = {};

  const Unpacker unpacker(
      map_items(posterior.ranked_nodes, [&](std::size_t node) { return places[node]; }),
      Rcpp::as<int>(columns["count"]));
  const auto length = static_cast<R_xlen_t>(unpacker.cells() * options.chains * options.draws);
  const Rcpp::NumericVector draws =
      Rcpp::unwindProtect([&] { return Rf_allocVector(REALSXP, length); });
  double* cells = REAL(draws);
  run_job(runtime, [&](const Context& context) {
    context.parallel_for(options.chains * options.draws, [&](std::size_t draw, int /*slot*/) {
      unpacker.unpack(posterior.draws[draw / options.draws][draw % options.draws], 1,
                      cells + draw * unpacker.cells());
    });
  });
  // Set here, since R would copy the array to do it.
  Rf_setAttrib(draws, R_DimSymbol, run["dim"]);
  Rf_setAttrib(draws, R_DimNamesSymbol, run["dimnames"]);
  const DrawSummary& summary = posterior.summary;
  return Rcpp::List::create(
      Named("cor") = unpacker.wrap(summary.mean, 1),
      Named("variance") = unpacker.wrap(summary.variance, NA_REAL),
      Named("rhat") = unpacker.wrap(summary.rhat, NA_REAL),
      Named("effective_draws") = unpacker.wrap(summary.effective_draws, NA_REAL),
      Named("draws") = draws, Named("sweeps") = static_cast<int>(posterior.sweeps),
      Named("converged") = posterior.converged, Named("exact") = design.sampled() == 0,
      Named("nodes") = wrap_nodes(design, model), Named("order") = model.order,
      Named("table") = table);
}
