#include "core/rules/synergy.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "core/rules/contrasts.h"
#include "core/stats/distributions.h"

namespace causalmine {
namespace {

constexpr std::size_t kProductsPerRound = 40;
constexpr int kProductsPerVariableSet = 2;
constexpr int kMostRounds = 6;
constexpr std::size_t kPatternsPerBatch = 1 << 18;

class Screen {
 public:
  Screen(const Level& level, const Level& below, double threshold, OutcomeModel& model)
      : level_(level), below_(below), threshold_(threshold), model_(model) {}

  std::vector<Suspect> find(const Context& context) const {
    std::vector<Suspect> suspects;
    const Table& table = model_.items().table();
    const bool tiered = std::any_of(table.variables.begin(), table.variables.end(),
                                    [](const Variable& variable) { return variable.tier != 0; });
    context.begin_phase("Screening combinations", level_.size());
    for (std::size_t first = 0; first < level_.size(); first += kPatternsPerBatch) {
      std::vector<std::size_t> chosen;
      for (std::size_t p = first; p < std::min(level_.size(), first + kPatternsPerBatch); ++p) {
        if (!is_live(p, model_.outcome()) && !is_live(p, opposite())) continue;
        if (!tiered || earliest_tier(table, variables_of(p)) == model_.tier()) chosen.push_back(p);
      }
      const std::vector<Suspect> found = assess(chosen, context);
      suspects.insert(suspects.end(), found.begin(), found.end());
    }
    return suspects;
  }

  // Offers the strongest suspects to the model, round by round, since each that stands may explain
  // others away. Returns those that the last round left open.
  std::vector<Suspect> compete(std::vector<Suspect> open, const Context& context) {
    std::set<Pattern> offered;
    for (int round = 0; round < kMostRounds && !open.empty(); ++round) {
      std::stable_sort(open.begin(), open.end(),
                       [](const Suspect& a, const Suspect& b) { return a.z > b.z; });
      std::vector<Pattern> products;
      std::map<std::vector<int>, int> taken;
      std::vector<std::size_t> waiting;
      for (const Suspect& suspect : open) {
        const Pattern product = model_.product_of(pattern_of(suspect.pattern));
        if (offered.count(product) != 0) continue;
        if (products.size() < kProductsPerRound &&
            ++taken[variables_of(suspect.pattern)] <= kProductsPerVariableSet) {
          products.push_back(*offered.insert(product).first);
        } else {
          waiting.push_back(suspect.pattern);
        }
      }
      model_.offer_products(products, threshold_, context);
      open = assess(waiting, context);
    }
    return open;
  }

  // Log odds cannot show that the outcome never occurs without all of a pattern's items, since
  // they call that additive, with infinite effects. These are found by their counts.
  std::vector<Suspect> find_necessary(int outcome) const {
    const Table& table = model_.items().table();
    std::vector<Suspect> suspects;
    for (std::size_t p = 0; outcome >= 0 && p < level_.size(); ++p) {
      const double cases = level_.counts[level_.candidate(p, outcome)];
      if (cases < table.class_total[outcome] || !is_live(p, outcome)) continue;
      double chance = 0;
      for (int i = 0; i < level_.length; ++i) {
        chance =
            std::max(chance, std::pow(level_.total(p) / below_.total(level_.part(p, i)), cases));
      }
      if (chance < threshold_ && earliest_tier(table, variables_of(p)) == model_.tier())
        suspects.push_back({p, outcome, 0});
    }
    return suspects;
  }

  int opposite() const { return level_.classes == 2 ? 1 - model_.outcome() : -1; }
  Pattern pattern_of(std::size_t pattern) const {
    return {level_.patterns()[pattern], level_.patterns()[pattern] + level_.length};
  }
  std::vector<int> variables_of(std::size_t pattern) const {
    return model_.items().variables_of(level_.patterns()[pattern], level_.length);
  }

 private:
  bool is_live(std::size_t pattern, int outcome) const {
    return outcome >= 0 && level_.live[level_.candidate(pattern, outcome)] != 0;
  }

  std::vector<Suspect> assess(const std::vector<std::size_t>& chosen,
                              const Context& context) const {
    const std::vector<double> z = weakest_contrasts(model_, level_, below_, chosen, context);
    const double least = -normal_quantile(threshold_ / 2);
    std::vector<Suspect> suspects;
    for (std::size_t k = 0; k < chosen.size(); ++k) {
      const int outcome = z[k] > 0 ? model_.outcome() : opposite();
      if (std::fabs(z[k]) > least && is_live(chosen[k], outcome)) {
        suspects.push_back({chosen[k], outcome, std::fabs(z[k])});
      }
    }
    return suspects;
  }

  const Level& level_;
  const Level& below_;
  double threshold_;
  OutcomeModel& model_;
};

}  // namespace

std::vector<Suspect> screen_combinations(const std::vector<Level>& levels, int length,
                                         double threshold, OutcomeModel& model,
                                         const Context& context) {
  Screen screen(levels[length - 1], levels[length - 2], threshold, model);
  std::vector<Suspect> suspects = screen.find(context);
  std::set<std::size_t> open;
  for (const Suspect& suspect : screen.compete(suspects, context)) open.insert(suspect.pattern);
  // One product may stand for several patterns of the same variables.
  std::set<std::vector<int>> interacting;
  for (const Suspect& suspect : suspects) {
    if (model.has_product(screen.pattern_of(suspect.pattern))) {
      interacting.insert(screen.variables_of(suspect.pattern));
    }
  }
  for (Suspect& suspect : suspects) {
    suspect.explained = open.count(suspect.pattern) == 0 &&
                        interacting.count(screen.variables_of(suspect.pattern)) == 0;
  }
  for (const int outcome : {model.outcome(), screen.opposite()}) {
    for (const Suspect& necessary : screen.find_necessary(outcome)) {
      const auto same = [&](const Suspect& other) { return other.pattern == necessary.pattern; };
      suspects.erase(std::remove_if(suspects.begin(), suspects.end(), same), suspects.end());
      suspects.push_back(necessary);
    }
  }
  return suspects;
}

}  // namespace causalmine
