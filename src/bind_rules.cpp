// The searches for rules, and the cohort of one rule. Variables, values and classes count from 1
// in R and from 0 in the core.
#include <string>
#include <vector>

#include "bind_data.h"
#include "core/random/stream.h"
#include "core/rules/leaks.h"
#include "core/rules/paired.h"
#include "core/rules/report.h"
#include "core/rules/stratified.h"
#include "core/rules/triples.h"

namespace causalmine {
namespace {

using Rcpp::as;
using Rcpp::List;
using Rcpp::Named;

// `coded` comes from code_study().
Input read_input(const List& coded) {
  Input input;
  input.columns = read_coded_columns(coded["variables"]);
  input.columns.rows = Rf_xlength(coded["outcome"]);
  input.outcome = RAW(coded["outcome"]);
  input.classes = Rf_length(coded["classes"]);
  if (!Rf_isNull(coded["weights"])) input.weights = REAL_RO(coded["weights"]);
  const Rcpp::LogicalVector exposure = coded["exposure"];
  const auto control = as<std::vector<std::string>>(coded["control"]);
  const Rcpp::IntegerVector tier = coded["tier"];
  for (R_xlen_t v = 0; v < exposure.size(); ++v) {
    const ControlUse use = control[v] == "never"       ? ControlUse::never
                           : control[v] == "if_needed" ? ControlUse::if_needed
                                                       : ControlUse::always;
    input.variables.push_back({exposure[v] != 0, use, tier[v]});
  }
  const auto kind = as<std::string>(coded["kind"]);
  if (kind != "classes")
    input.kind = kind == "number" ? OutcomeKind::number : OutcomeKind::survival;
  const auto numbers = [&](const char* name) { return view_numbers(coded[name]); };
  input.response = numbers("response").reals;
  input.sets = numbers("sets").integers;
  input.clusters = numbers("cluster").integers;
  input.survey_strata = numbers("survey_strata").integers;
  input.sampling_weights = numbers("sampling_weights").reals;
  input.focus = as<int>(coded["focus"]) - 1;
  for (SEXP controls : as<List>(coded["controls_of_tier"]))
    input.controls_of_tier.push_back(shifted(as<std::vector<int>>(controls), -1));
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
      Named("p_trend") = map_fields(findings, [](auto& x) { return x.p_trend; }),
      Named("exposed_mean") = of(&Estimate::exposed_mean),
      Named("unexposed_mean") = of(&Estimate::unexposed_mean),
      Named("crude_ratio") = of(&Estimate::crude_ratio),
      Named("run") = map_fields(findings, [](auto& x) { return x.run; }),
      Named("blockers") = map_fields(findings, [](auto& x) { return x.blockers.first; }),
      Named("blocker_count") = map_fields(findings, [](auto& x) { return x.blockers.count; }));
}

List wrap_report(const Report& report) {
  return List::create(
      Named("length") = report.length, Named("items") = wrap_items(report.items),
      Named("outcome") = map_fields(report.outcome, [](int c) { return c + 1; }),
      Named("reason") = report.reason, Named("finding") = report.finding,
      Named("crude") = wrap_crude(report.crude), Named("findings") = wrap_findings(report.findings),
      Named("reason_counts") = report.reason_counts,
      Named("reason_names") = std::vector<std::string>(kReasonNames.begin(), kReasonNames.end()));
}

List wrap_leaks(const Leaks& leaks) {
  return List::create(Named("copies") = shifted(leaks.copies, 1),
                      Named("follow_ups") = shifted(leaks.follow_ups, 1),
                      Named("followed_class") = shifted(leaks.followed_class, 1),
                      Named("determinants") = shifted(leaks.determinants, 1));
}

template <class Items, class Wrap>
List wrap_each(const Items& items, const Wrap& wrap) {
  List wrapped(items.size());
  for (R_xlen_t i = 0; i < wrapped.size(); ++i) wrapped[i] = wrap(items[i]);
  return wrapped;
}

List wrap_model(const OutcomeModel& model) {
  return List::create(
      Named("outcome") = model.outcome + 1, Named("tier") = model.tier,
      Named("terms") = wrap_each(model.terms, [](auto& term) { return wrap_term_key(term->key); }),
      Named("coefficients") = model.coefficients, Named("absorbed") = shifted(model.absorbed, 1),
      Named("rows") = model.rows, Named("mean_variance") = model.mean_variance,
      Named("unit") = model.unit);
}

// Its terms are made once there is a table.
struct SavedModel {
  OutcomeModel model;
  std::vector<model::TermKey> keys;
};

SavedModel read_model(const List& saved) {
  SavedModel read{{as<int>(saved["outcome"]) - 1,
                   as<int>(saved["tier"]),
                   {},
                   as<std::vector<std::vector<double>>>(saved["coefficients"]),
                   shifted(as<std::vector<int>>(saved["absorbed"]), -1),
                   as<double>(saved["rows"]),
                   as<double>(saved["mean_variance"]),
                   as<double>(saved["unit"])},
                  {}};
  for (SEXP key : as<List>(saved["terms"])) read.keys.push_back(read_term_key(key));
  return read;
}

// Of each single variable that had a cohort.
List wrap_sets(const std::vector<VariableSet>& all) {
  std::vector<const VariableSet*> sets;
  for (const VariableSet& set : all) {
    if (set.variables.size() == 1 && (!set.screened_out || !set.doubles.empty()))
      sets.push_back(&set);
  }
  const auto largest_cohort = [](const VariableSet* set) {
    double rows = set->screened_out ? kNotAvailable : 0;
    for (const PatternTest& test : set->tests) rows = std::max(rows, test.estimate.rows);
    return rows;
  };
  return List::create(
      Named("variable") = map_fields(sets, [](auto* x) { return x->variables[0] + 1; }),
      Named("p_adjusted") = map_fields(sets, [](auto* x) { return x->p_adjusted; }),
      Named("p_trend") = map_fields(sets, [](auto* x) { return x->p_trend; }),
      Named("cohort_size") = map_fields(sets, largest_cohort),
      Named("controls") = map_fields(sets, [](auto* x) { return shifted(x->controls, 1); }),
      Named("required") = map_fields(sets, [](auto* x) { return shifted(x->required, 1); }),
      Named("doubles") = map_fields(sets, [](auto* x) { return shifted(x->doubles, 1); }));
}

// For each variable, the share of its observed rows whose value is frequent.
std::vector<double> examined_shares(const Items& items) {
  std::vector<double> shares(items.table().size());
  for (int item = 0; item < items.size(); ++item) {
    shares[items[item].variable] +=
        items.total(item) / items.table().columns[items[item].variable].observed();
  }
  return shares;
}

}  // namespace
}  // namespace causalmine

// [[Rcpp::export(rng = false)]]
Rcpp::List search_rules_cpp(const Rcpp::List& coded, const Rcpp::List& settings,
                            bool every_candidate, const Rcpp::List& runtime) {
  using namespace causalmine;
  const Input input = read_input(coded);
  Settings chosen(settings);
  chosen.search.every_candidate = every_candidate;
  Report report;
  Leaks leaks;
  StratifiedSearch stratified;
  std::vector<data::Tie> ties;
  std::vector<double> examined;
  run_job(runtime, [&](const Context& context) {
    Table table(input, context);
    leaks = set_aside_leaks(table);
    const Items items(table, chosen.min_support, context);
    examined = examined_shares(items);
    if (chosen.paired) {
      report = report_search(items, search_paired(items, chosen.search, context),
                             {every_candidate, true}, context);
      return;
    }
    const Study study(items, context);
    stratified = search_stratified(study, chosen.search, context);
    report = report_search(items, stratified, {every_candidate, false}, context);
    ties = study.ties;
  });
  return List::create(Named("report") = wrap_report(report), Named("leaks") = wrap_leaks(leaks),
                      Named("ties") = wrap_ties(ties),
                      Named("models") = wrap_each(stratified.models, wrap_model),
                      Named("tested") = wrap_sets(stratified.sets), Named("examined") = examined);
}

// [[Rcpp::export(rng = false)]]
Rcpp::List rule_cohort_cpp(const Rcpp::List& coded, const Rcpp::List& settings,
                           const Rcpp::List& models, const Rcpp::List& rule,
                           const Rcpp::List& runtime) {
  using namespace causalmine;
  const Input input = read_input(coded);
  const Settings chosen(settings);
  const RuleQuestion question{read_items(rule["items"]), read_items(rule["reference"]),
                              as<int>(rule["outcome"]) - 1, as<int>(rule["run"])};
  Cohort cohort;
  Report report;
  // For each input row: its stratum, or 0; and 1 if exposed, 0 if unexposed, -1 if neither.
  std::vector<int> stratum, arm;
  std::vector<float> prognostic_score, propensity_score;
  std::vector<SavedModel> saved;
  for (SEXP model : models) saved.push_back(read_model(model));
  run_job(runtime, [&](const Context& context) {
    std::vector<std::uint32_t> row_of_input;
    Table table(input, context, &row_of_input);
    set_aside_leaks(table);
    const Items items(table, chosen.min_support, context);
    if (chosen.paired) {
      cohort = paired_cohort(items, chosen.search, question, context);
    } else {
      const Study study(items, context);
      std::vector<OutcomeModel> fitted;
      for (const auto& [model, keys] : saved) {
        fitted.push_back(model);
        for (const model::TermKey& key : keys) fitted.back().terms.push_back(study.terms[key]);
      }
      cohort = stratified_cohort(study, fitted, chosen.search, question, context);
    }
    report = report_cohort(table, question, cohort);
    if (!cohort.propensity_score.empty()) {
      prognostic_score =
          map_fields(row_of_input, [&](auto row) { return cohort.prognostic_score[row]; });
      propensity_score =
          map_fields(row_of_input, [&](auto row) { return cohort.propensity_score[row]; });
    }
    stratum = map_fields(row_of_input,
                         [&](auto row) { return static_cast<int>(cohort.stratum_of_row[row]); });
    arm = map_fields(row_of_input, [&](auto row) {
      return has_bit(cohort.exposed, row) + has_bit(cohort.compared, row) - 1;
    });
  });
  const std::vector<Control>& controls = cohort.controls;
  return List::create(
      Named("report") = wrap_report(report), Named("stratum") = stratum, Named("arm") = arm,
      Named("scores") = List::create(Named("prognostic") = prognostic_score,
                                     Named("propensity") = propensity_score),
      Named("controls") = wrap_items(map_fields(controls, [](auto& x) { return x.item; })),
      Named("role") = map_fields(
          controls,
          [](auto& x) { return std::string(kRoleNames[static_cast<std::size_t>(x.role)]); }),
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
    leaks = set_aside_leaks(table);
    causes = find_triple_causes(Items(table, min_support, context), rule, alpha, context);
  });
  return List::create(
      Named("cause") = wrap_items(map_fields(causes, [](auto& x) { return x.cause; })),
      Named("witness") = wrap_items(map_fields(causes, [](auto& x) { return x.witness; })),
      Named("outcome") = map_fields(causes, [](auto& x) { return x.outcome + 1; }),
      Named("witnesses") = map_fields(causes, [](auto& x) { return x.witnesses; }),
      Named("p_value") = map_fields(causes, [](auto& x) { return x.p_value; }),
      Named("crude") = wrap_crude(map_fields(causes, [](auto& x) { return x.crude; })),
      Named("leaks") = wrap_leaks(leaks));
}

// A shuffle that leaves R's generator alone.
// [[Rcpp::export(rng = false)]]
std::vector<int> keyed_shuffle_cpp(std::vector<int> values, double key) {
  causalmine::Stream(causalmine::as_key(key), {}).shuffle(values.begin(), values.end());
  return values;
}
