// From columns to the compact codes that the rule search reads.
#include <vector>

#include "core/rules/binning.h"
#include "core/rules/table.h"
#include "host.h"

namespace {

using causalmine::Binning;
using causalmine::Context;
using causalmine::Numbers;

std::vector<Numbers> view_numbers(const Rcpp::List& columns) {
  std::vector<Numbers> views(columns.size());
  for (R_xlen_t j = 0; j < columns.size(); ++j) {
    SEXP column = columns[j];
    if (TYPEOF(column) == REALSXP) {
      views[j].real = REAL_RO(column);
    } else {
      views[j].whole = INTEGER_RO(column);
    }
    views[j].size = Rf_xlength(column);
  }
  return views;
}

Rcpp::List wrap_binning(const Binning& binning) {
  const auto of_items = [&](double Binning::Item::*field) {
    std::vector<double> values;
    values.reserve(binning.items.size());
    for (const Binning::Item& item : binning.items) values.push_back(item.*field);
    return values;
  };
  return Rcpp::List::create(Rcpp::Named("lowest") = binning.lowest,
                            Rcpp::Named("item_of_level") = binning.item_of_level,
                            Rcpp::Named("from") = of_items(&Binning::Item::from),
                            Rcpp::Named("to") = of_items(&Binning::Item::to),
                            Rcpp::Named("least") = of_items(&Binning::Item::least),
                            Rcpp::Named("greatest") = of_items(&Binning::Item::greatest),
                            Rcpp::Named("probes") = binning.probes);
}

// Without `lowest`, the numbers are levels already.
template <class Code>
void pack(const Numbers& numbers, const std::vector<double>& lowest, Code* codes,
          const Context& context) {
  if (!lowest.empty()) {
    causalmine::assign_levels(numbers, lowest, codes, context);
    return;
  }
  const int* levels = numbers.whole;
  for (std::size_t row = 0, rows = numbers.size; row < rows; ++row) {
    codes[row] = static_cast<Code>(std::max(levels[row], 0));
  }
}

}  // namespace

// [[Rcpp::export(rng = false)]]
Rcpp::List choose_bins_cpp(const Rcpp::List& columns, SEXP weights, const Rcpp::List& breaks,
                           int bins, const Rcpp::List& runtime) {
  const std::vector<Numbers> numbers = view_numbers(columns);
  const double* counts = Rf_isNull(weights) ? nullptr : REAL_RO(weights);
  const auto edges = Rcpp::as<std::vector<std::vector<double>>>(breaks);
  std::vector<Binning> binnings(numbers.size());
  causalmine::run_job(runtime, [&](const Context& context) {
    context.parallel_for(numbers.size(), [&](std::size_t j, int) {
      binnings[j] = choose_bins(tally_numbers(numbers[j], counts, context), {bins, edges[j]});
    });
  });
  Rcpp::List result(binnings.size());
  for (R_xlen_t j = 0; j < result.size(); ++j) result[j] = wrap_binning(binnings[j]);
  return result;
}

// [[Rcpp::export(rng = false)]]
Rcpp::List pack_codes_cpp(const Rcpp::List& columns, const Rcpp::List& lowest,
                          const std::vector<int>& levels, const Rcpp::List& runtime) {
  const std::vector<Numbers> numbers = view_numbers(columns);
  const auto edges = Rcpp::as<std::vector<std::vector<double>>>(lowest);
  Rcpp::List packed(columns.size());
  std::vector<Rbyte*> targets;
  for (R_xlen_t j = 0; j < packed.size(); ++j) {
    const std::size_t bytes = numbers[j].size * (causalmine::needs_wide_codes(levels[j]) ? 2 : 1);
    packed[j] = Rcpp::RawVector(Rcpp::no_init(static_cast<R_xlen_t>(bytes)));
    targets.push_back(RAW(packed[j]));
  }
  causalmine::run_job(runtime, [&](const Context& context) {
    context.parallel_for(numbers.size(), [&](std::size_t j, int) {
      if (causalmine::needs_wide_codes(levels[j])) {
        pack(numbers[j], edges[j], reinterpret_cast<std::uint16_t*>(targets[j]), context);
      } else {
        pack(numbers[j], edges[j], targets[j], context);
      }
    });
  });
  return packed;
}
