// The searches for rules, and the cohort of one rule. Variables, values and classes count from 1
// in R and from 0 in the core.
#include <vector>

#include "core/random/stream.h"
#include "core/rules/paired.h"
#include "core/rules/report.h"
#include "core/rules/stratified.h"
#include "core/rules/triples.h"
#include "host.h"

namespace causalmine {
namespace {

using Rcpp::as;
using Rcpp::List;
using Rcpp::Named;

// `coded` comes from code_study().
Input read_input(const List& coded) {
  Input input;
  input.rows = Rf_xlength(coded["outcome"]);
  input.outcome = RAW(coded["outcome"]);
  input.classes = Rf_length(coded["classes"]);
  if (!Rf_isNull(coded["weights"])) input.weights = REAL_RO(coded["weights"]);
  const List variables = coded["variables"];
  const Rcpp::LogicalVector exposure = coded["exposure"];
  const Rcpp::IntegerVector control = coded["control"];
  const Rcpp::IntegerVector tier = coded["tier"];
  for (R_xlen_t v = 0; v < variables.size(); ++v) {
    const List variable = variables[v];
    auto item_of_level = as<std::vector<int>>(variable["item_of_level"]);
    input.columns.push_back({RAW(variable["codes"]), needs_wide_codes(item_of_level.size())});
    item_of_level.insert(item_of_level.begin(), -1);
    input.variables.push_back({item_of_level, item_of_level.back() + 1,
                               as<bool>(variable["numeric"]), exposure[v] != 0,
                               static_cast<ControlUse>(control[v]), tier[v]});
  }
  return input;
}

struct Settings {
  explicit Settings(const List& settings)
      : paired(as<std::string>(settings["method"]) == "paired"),
        min_support(as<double>(settings["min_support"])),
        search{{as<int>(settings["max_length"]), as<int>(settings["runs"])},
               as<double>(settings["alpha"]),
               as_key(as<double>(settings["key"]))} {}

  bool paired;
  double min_support;
  SearchOptions search;
};

List wrap_items(const std::vector<Item>& items) {
  return List::create(Named("variable") = map_fields(items, [](auto& x) { return x.variable + 1; }),
                      Named("value") = map_fields(items, [](auto& x) { return x.value + 1; }));
}

std::vector<Item> read_items(const List& items) {
  const Rcpp::IntegerVector variable = items["variable"];
  const Rcpp::IntegerVector value = items["value"];
  std::vector<Item> read(variable.size());
  for (R_xlen_t i = 0; i < variable.size(); ++i) read[i] = {variable[i] - 1, value[i] - 1};
  return read;
}

List wrap_crude(const std::vector<TwoByTwo>& tables) {
  return List::create(
      Named("exposed_cases") = map_fields(tables, [](auto& x) { return x.exposed.cases; }),
      Named("exposed_others") = map_fields(tables, [](auto& x) { return x.exposed.others; }),
      Named("unexposed_cases") = map_fields(tables, [](auto& x) { return x.unexposed.cases; }),
      Named("unexposed_others") = map_fields(tables, [](auto& x) { return x.unexposed.others; }));
}

List wrap_findings(const std::vector<Finding>& findings) {
  const auto of = [&](double Estimate::*field) {
    return map_fields(findings, [=](const Finding& finding) { return finding.estimate.*field; });
  };
  return List::create(
      Named("odds_ratio") = of(&Estimate::odds_ratio), Named("conf_low") = of(&Estimate::low),
      Named("conf_high") = of(&Estimate::high), Named("p_value") = of(&Estimate::p_value),
      Named("p_adjusted") = map_fields(findings, [](auto& x) { return x.p_adjusted; }),
      Named("cohort_size") = of(&Estimate::rows), Named("exposed_kept") = of(&Estimate::exposed),
      Named("run") = map_fields(findings, [](auto& x) { return x.run; }),
      Named("blockers") = map_fields(findings, [](auto& x) { return x.blockers.first; }),
      Named("blocker_count") = map_fields(findings, [](auto& x) { return x.blockers.count; }));
}

List wrap_report(const Report& report) {
  return List::create(Named("length") = report.length, Named("items") = wrap_items(report.items),
                      Named("outcome") = map_fields(report.outcome, [](int c) { return c + 1; }),
                      Named("reason") = report.reason, Named("finding") = report.finding,
                      Named("crude") = wrap_crude(report.crude),
                      Named("findings") = wrap_findings(report.findings),
                      Named("reason_counts") = report.reason_counts);
}

}  // namespace
}  // namespace causalmine

// [[Rcpp::export(rng = false)]]
Rcpp::List search_rules_cpp(const Rcpp::List& coded, const Rcpp::List& settings,
                            bool every_candidate, const Rcpp::List& runtime) {
  using namespace causalmine;
  const Input input = read_input(coded);
  Settings chosen(settings);
  chosen.search.list_blockers = every_candidate;
  Report report;
  Leaks leaks;
  run_job(runtime, [&](const Context& context) {
    Table table(input, context);
    leaks = set_aside_copies(table);
    const Items items(table, chosen.min_support, context);
    const auto search = chosen.paired ? search_paired : search_stratified;
    report = report_search(items, search(items, chosen.search, context),
                           {every_candidate, chosen.paired}, context);
  });
  return List::create(Named("report") = wrap_report(report), Named("copies") = leaks.copies,
                      Named("determinants") = leaks.determinants);
}

// [[Rcpp::export(rng = false)]]
Rcpp::List rule_cohort_cpp(const Rcpp::List& coded, const Rcpp::List& settings,
                           const Rcpp::List& rule, const Rcpp::List& runtime) {
  using namespace causalmine;
  const Input input = read_input(coded);
  const Settings chosen(settings);
  const RuleQuestion question{read_items(rule["items"]), read_items(rule["reference"]),
                              as<int>(rule["outcome"]) - 1, as<int>(rule["run"])};
  Cohort cohort;
  Report report;
  // For each input row: its stratum, or 0; and 1 if exposed, 0 if unexposed, -1 if neither.
  std::vector<int> stratum, arm;
  std::vector<double> risk_score;
  run_job(runtime, [&](const Context& context) {
    std::vector<std::uint32_t> row_of_input;
    Table table(input, context, &row_of_input);
    set_aside_copies(table);
    const Items items(table, chosen.min_support, context);
    cohort = (chosen.paired ? paired_cohort : stratified_cohort)(items, chosen.search, question,
                                                                 context);
    report = report_cohort(table, question, cohort);
    if (!chosen.paired)
      risk_score =
          map_fields(row_of_input, [&](auto row) { return double{cohort.risk_score[row]}; });
    stratum = map_fields(row_of_input,
                         [&](auto row) { return static_cast<int>(cohort.stratum_of_row[row]); });
    arm = map_fields(row_of_input, [&](auto row) {
      return has_bit(cohort.exposed, row) + has_bit(cohort.compared, row) - 1;
    });
  });
  const std::vector<Control>& controls = cohort.controls;
  return List::create(
      Named("report") = wrap_report(report), Named("stratum") = stratum, Named("arm") = arm,
      Named("risk_score") = risk_score,
      Named("controls") = wrap_items(map_fields(controls, [](auto& x) { return x.item; })),
      Named("role") = map_fields(controls, [](auto& x) { return static_cast<int>(x.role) + 1; }),
      Named("must_be_observed") = map_fields(controls, [](auto& x) { return x.must_be_observed; }),
      Named("pairs") =
          List::create(map_fields(cohort.pairs, [](auto& x) { return x.both; }),
                       map_fields(cohort.pairs, [](auto& x) { return x.only_exposed; }),
                       map_fields(cohort.pairs, [](auto& x) { return x.only_unexposed; }),
                       map_fields(cohort.pairs, [](auto& x) { return x.neither; })));
}

// [[Rcpp::export(rng = false)]]
Rcpp::List triple_causes_cpp(const Rcpp::List& coded, const Rcpp::List& settings,
                             const Rcpp::List& runtime) {
  using namespace causalmine;
  const Input input = read_input(coded);
  const auto min_support = as<double>(settings["min_support"]);
  const auto alpha = as<double>(settings["alpha"]);
  const TripleRule rule =
      as<std::string>(settings["method"]) == "ccc" ? TripleRule::ccc : TripleRule::ccu;
  std::vector<TripleCause> causes;
  Leaks leaks;
  run_job(runtime, [&](const Context& context) {
    Table table(input, context);
    leaks = set_aside_copies(table);
    causes = find_triple_causes(Items(table, min_support, context), rule, alpha, context);
  });
  return List::create(
      Named("cause") = wrap_items(map_fields(causes, [](auto& x) { return x.cause; })),
      Named("witness") = wrap_items(map_fields(causes, [](auto& x) { return x.witness; })),
      Named("outcome") = map_fields(causes, [](auto& x) { return x.outcome + 1; }),
      Named("witnesses") = map_fields(causes, [](auto& x) { return x.witnesses; }),
      Named("p_value") = map_fields(causes, [](auto& x) { return x.p_value; }),
      Named("crude") = wrap_crude(map_fields(causes, [](auto& x) { return x.crude; })),
      Named("copies") = leaks.copies, Named("determinants") = leaks.determinants);
}

// A shuffle that leaves R's generator alone.
// [[Rcpp::export(rng = false)]]
std::vector<int> keyed_shuffle_cpp(std::vector<int> values, double key) {
  causalmine::Stream(causalmine::as_key(key), {}).shuffle(values.begin(), values.end());
  return values;
}
