#include "core/rules/verdicts.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <utility>

namespace causalmine {
namespace {

Reason& reason_of(Search& search, const Finding& finding) {
  Level& level = search.levels[finding.length - 1];
  return level.reasons[level.candidate(finding.pattern, finding.outcome)];
}

// Mirror rules, such as a=yes -> y=yes and a=no -> y=no, have the same key.
using TestKey = std::array<std::size_t, 4>;

TestKey key_of(const Items& items, const Search& search, const Finding& finding) {
  const Level& level = search.levels[finding.length - 1];
  const std::size_t outcome = level.classes == 2 ? 0 : finding.outcome;
  if (finding.length > 1) return {std::size_t(finding.length), finding.pattern, 0, outcome};
  const Item& item = items[level.items[finding.pattern]];
  const bool two_valued = items.table().variables[item.variable].items == 2;
  return {1, std::size_t(item.variable), std::size_t(two_valued ? 0 : item.value), outcome};
}

bool is_implied(Reason reason) {
  return reason == Reason::causal || reason == Reason::part_is_causal;
}

Reason reason_of_part(const Search& search, int length, std::size_t pattern, int outcome,
                      int left_out) {
  const Level& below = search.levels[length - 2];
  return below.reasons[below.candidate(search.levels[length - 1].part(pattern, left_out), outcome)];
}

// A combination that adds nothing to a causal part is redundant rather than not causal.
void mark_extensions_of_causes(Search& search, int length) {
  Level& level = search.levels[length - 1];
  for (std::size_t pattern = 0; pattern < level.size(); ++pattern) {
    for (int outcome = 0; outcome < level.classes; ++outcome) {
      Reason& reason = level.reasons[level.candidate(pattern, outcome)];
      if (reason != Reason::no_synergy && reason != Reason::part_adds_nothing) continue;
      for (int left_out = 0; left_out < length; ++left_out) {
        if (is_implied(reason_of_part(search, length, pattern, outcome, left_out)))
          reason = Reason::part_is_causal;
      }
    }
  }
}

// The paper holds that every extension of a causal rule is redundant. That is so only if the
// rule does not owe its effect to the extension.
bool has_independent_part(const Search& search, const Tested& test, double alpha) {
  const Finding& whole = test.finding;
  for (int left_out = 0; left_out < whole.length; ++left_out) {
    const Tested::Part& part = test.parts[left_out];
    if (is_implied(reason_of_part(search, whole.length, whole.pattern, whole.outcome, left_out)) &&
        part.rest_alone.raises(alpha) &&
        std::log(part.rest_alone.odds_ratio) > std::min(1.0, std::log(part.gain.odds_ratio) / 5)) {
      return true;
    }
  }
  return false;
}

// Holds the false discovery rate among the tests, and among the variables too. Otherwise the many
// true rules of one many-valued cause would lower the bar for everything else.
std::vector<double> adjust_twice(const std::map<TestKey, double>& tests) {
  std::vector<double> p_values;
  std::map<std::size_t, std::vector<double>> by_variable;
  for (const auto& [key, p] : tests) {
    p_values.push_back(p);
    by_variable[key[1]].push_back(p);
  }
  const auto adjust = [](const std::vector<double>& p) {
    return adjust_p_values(p, static_cast<double>(p.size()));
  };
  std::vector<double> simes;
  simes.reserve(by_variable.size());
  for (const auto& variable : by_variable) {
    const std::vector<double> within = adjust(variable.second);
    simes.push_back(*std::min_element(within.begin(), within.end()));
  }
  std::vector<double> adjusted = adjust(p_values);
  const std::vector<double> gates = adjust(simes);
  auto test = adjusted.begin();
  auto gate = gates.begin();
  for (const auto& variable : by_variable) {
    for (std::size_t i = 0; i < variable.second.size(); ++i, ++test) *test = std::max(*test, *gate);
    ++gate;
  }
  return adjusted;
}

void judge_singles(const Items& items, std::vector<Tested>& tested, double alpha, Search& search) {
  std::map<TestKey, double> tests;
  std::vector<Finding*> testable;
  for (Tested& test : tested) {
    Finding& finding = test.finding;
    if (finding.length > 1) continue;
    reason_of(search, finding) = judge_estimate(finding.estimate, alpha);
    if (is_untestable(reason_of(search, finding))) continue;
    // A test counts as a discovery only if it can give a rule.
    double& p = tests.emplace(key_of(items, search, finding), 1).first->second;
    if (finding.estimate.odds_ratio > 1) p = finding.estimate.p_value;
    testable.push_back(&finding);
  }
  const std::vector<double> adjusted = adjust_twice(tests);
  auto next = adjusted.begin();
  for (auto& test : tests) test.second = *next++;
  for (Finding* finding : testable) {
    finding->p_adjusted = tests.at(key_of(items, search, *finding));
    const bool causal = finding->estimate.odds_ratio > 1 && finding->p_adjusted <= alpha;
    reason_of(search, *finding) = causal ? Reason::causal : Reason::not_significant;
  }
}

double one_sided(const Estimate& estimate) {
  return estimate.odds_ratio > 1 ? estimate.p_value : 1;
}

double weakest_gain(const Tested& test) {
  double p = 0;
  for (const Tested::Part& part : test.parts) p = std::max(p, one_sided(part.gain));
  return p;
}

void judge_combinations(std::vector<Tested>& tested, int length, double alpha, Search& search) {
  std::vector<Tested*> tests;
  std::vector<double> p_values;
  for (Tested& test : tested) {
    if (test.finding.length != length) continue;
    tests.push_back(&test);
    // With no case outside the combination, no odds ratio there is left to compare with.
    p_values.push_back(test.holds_every_case ? weakest_gain(test) : test.synergy_p);
  }
  const std::vector<double> synergy =
      adjust_p_values(p_values, count_tests(search.levels[length - 1]) / share_of_alpha(length));
  for (std::size_t t = 0; t < tests.size(); ++t) {
    Finding& finding = tests[t]->finding;
    Reason& reason = reason_of(search, finding) = judge_estimate(finding.estimate, alpha);
    if (is_untestable(reason)) continue;
    // One interaction is shared by 2^length cells, any of which could pass these tests by chance.
    const double gain = std::ldexp(weakest_gain(*tests[t]), length);
    finding.p_adjusted = std::min(1.0, std::max({synergy[t], gain, one_sided(finding.estimate)}));
    if (has_independent_part(search, *tests[t], alpha)) reason = Reason::part_is_causal;
    if (gain > alpha) reason = Reason::part_adds_nothing;
    if (synergy[t] > alpha) reason = Reason::no_synergy;
  }
}

// Whether a rule's effect is gone in a fair share of its rows.
bool vanishes(const Estimate& overall, const Estimate& there, double alpha) {
  const double effect = std::log(overall.odds_ratio);
  return there.exposed >= overall.exposed / 10 && !there.raises(alpha) &&
         std::log(there.odds_ratio) < effect / 2 && std::log(there.high) < effect;
}

// A rule that holds only thanks to a reported combination gives way to it, and so does its mirror.
void demote_parts(const Items& items, const std::vector<Tested>& tested, double alpha,
                  Search& search) {
  std::map<std::array<std::size_t, 3>, const Finding*> causal;
  const auto place = [](int length, std::size_t pattern, int outcome) {
    return std::array<std::size_t, 3>{std::size_t(length), pattern, std::size_t(outcome)};
  };
  std::vector<const Tested*> combinations;
  for (const Tested& test : tested) {
    const Finding& finding = test.finding;
    if (reason_of(search, finding) != Reason::causal) continue;
    causal[place(finding.length, finding.pattern, finding.outcome)] = &finding;
    if (finding.length > 1) combinations.push_back(&test);
  }
  std::map<TestKey, bool> demoted;
  for (const Tested* test : combinations) {
    const Finding& whole = test->finding;
    for (int left_out = 0; left_out < whole.length; ++left_out) {
      const std::size_t rest = search.levels[whole.length - 1].part(whole.pattern, left_out);
      const auto part = causal.find(place(whole.length - 1, rest, whole.outcome));
      if (part != causal.end() &&
          (test->holds_every_case ||
           vanishes(part->second->estimate, test->parts[left_out].rest_alone, alpha))) {
        demoted[key_of(items, search, *part->second)] = true;
      }
    }
  }
  for (const auto& entry : causal) {
    if (demoted.count(key_of(items, search, *entry.second)) != 0) {
      reason_of(search, *entry.second) = Reason::acts_only_together;
    }
  }
}

}  // namespace

double count_tests(const Level& level) {
  double tests = 0;
  for (std::size_t candidate = 0; candidate < level.live.size(); ++candidate) {
    const bool counted = level.classes == 2 && candidate % 2 == 1 && level.live[candidate - 1] != 0;
    tests += level.live[candidate] != 0 && !counted ? 1 : 0;
  }
  return tests;
}

double share_of_alpha(int length) { return std::ldexp(1.0, 1 - length); }

void reach_verdicts(const Items& items, std::vector<Tested>& tested, double alpha, Search& search) {
  judge_singles(items, tested, alpha, search);
  for (int length = 2; length <= static_cast<int>(search.levels.size()); ++length) {
    judge_combinations(tested, length, alpha, search);
    mark_extensions_of_causes(search, length);
  }
  demote_parts(items, tested, alpha, search);
  for (Tested& test : tested) {
    if (!is_untestable(reason_of(search, test.finding))) test.finding.blockers = {};
    search.findings.push_back(std::move(test.finding));
  }
}

}  // namespace causalmine
