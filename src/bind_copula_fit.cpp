#include <algorithm>
#include <vector>

#include "core/copula/fit.h"
#include "host.h"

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

Rcpp::List wrap_nodes(const CopulaFit& fit) {
  using Rcpp::Named;
  const auto column = [&](int ColumnReport::*field) {
    return map_fields(fit.columns, std::mem_fn(field));
  };
  const auto flag = [&](bool CopulaNode::*field) {
    return map_fields(fit.model.nodes, std::mem_fn(field));
  };
  const auto slot = [&](Span NodeSlots::*reading, std::size_t Span::*end) {
    return map_fields(fit.model.nodes, [&](const CopulaNode& node) {
      return static_cast<int>(node.slots.*reading.*end);
    });
  };
  return Rcpp::List::create(
      Named("kind") =
          map_fields(fit.columns,
                     [](const ColumnReport& report) { return static_cast<int>(report.kind) + 1; }),
      Named("levels") = column(&ColumnReport::levels),
      Named("pooled") = column(&ColumnReport::pooled_levels),
      Named("latent_begin") = slot(&NodeSlots::latent, &Span::begin),
      Named("latent_end") = slot(&NodeSlots::latent, &Span::end),
      Named("observed_begin") = slot(&NodeSlots::observed, &Span::begin),
      Named("observed_end") = slot(&NodeSlots::observed, &Span::end),
      Named("curve_begin") = slot(&NodeSlots::curve, &Span::begin),
      Named("curve_end") = slot(&NodeSlots::curve, &Span::end),
      Named("as_indicators") = flag(&CopulaNode::as_indicators),
      Named("observed") = flag(&CopulaNode::observed),
      Named("undecided") = flag(&CopulaNode::undecided),
      Named("evidence") = map_fields(fit.model.nodes, std::mem_fn(&CopulaNode::evidence)));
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

  CopulaFit fit;
  run_job(runtime, [&](const Context& context) { fit = fit_copula(context, inputs, options); });
  const Imputations& view = fit.model.table;
  const Rcpp::List table = Rcpp::List::create(
      Named("mean") = fit.imputations.mean, Named("deviations") = fit.imputations.deviations,
      Named("slots") = static_cast<int>(view.slots), Named("count") = static_cast<int>(view.count),
      Named("rows") = view.rows);
  fit.imputations = {};

  const Posterior& posterior = fit.posterior;
  const Unpacker unpacker(
      map_fields(posterior.ranked_nodes, [&](std::size_t node) { return places[node]; }),
      Rcpp::as<int>(columns["count"]));
  const Rcpp::NumericVector draws =
      allocate_vector(REALSXP, unpacker.cells() * options.chains * options.draws);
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
      Named("converged") = posterior.converged, Named("exact") = posterior.exact,
      Named("nodes") = wrap_nodes(fit), Named("order") = fit.model.order, Named("table") = table);
}
