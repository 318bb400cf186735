#include "core/rules/synergy.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <set>

#include "core/stats/distributions.h"

namespace causalmine {
namespace {

constexpr std::size_t kProductsPerRound = 40;
constexpr int kProductsPerVariableSet = 2;
constexpr int kMostRounds = 6;
constexpr std::size_t kPatternsPerBatch = 1 << 18;

// For each byte, eight lanes with all bits set where the byte has a bit.
constexpr auto kLaneMasks = [] {
  std::array<std::array<std::int32_t, 8>, 256> masks{};
  for (int byte = 0; byte < 256; ++byte) {
    for (int lane = 0; lane < 8; ++lane) masks[byte][lane] = -((byte >> lane) & 1);
  }
  return masks;
}();

std::vector<Residual> sum_residuals(const OutcomeModel& model, const Patterns& patterns,
                                    const Context& context) {
  std::vector<Residual> sums(patterns.count);
  const Residuals& residuals = model.residuals();
  const auto sum_block = [&](auto width, std::size_t pattern, std::size_t begin, const Word* rows,
                             std::size_t words) CAUSALMINE_INLINE {
    using Floats = Pack<float, std::min(decltype(width)::value, 32)>;
    using Mask = typename Floats::Mask;
    const float* sum = &residuals.sum[begin * 64];
    const float* variance = &residuals.variance[begin * 64];
    Floats totals[2][4];
    for (std::size_t word = 0; word < words; ++word, sum += 64, variance += 64) {
      const Word members = rows[word];
      if (members == 0) continue;
#pragma GCC unroll 16
      for (int row = 0; row < 64; row += Floats::lanes) {
        const Mask mask = Mask::load(kLaneMasks[(members >> row) & 255].data());
        const int chain = row / Floats::lanes % 4;
        totals[0][chain] += select(mask, Floats::load(sum + row), Floats());
        totals[1][chain] += select(mask, Floats::load(variance + row), Floats());
      }
    }
    const auto add_up = [](const Floats* chains) CAUSALMINE_INLINE {
      return ((chains[0] + chains[1]) + (chains[2] + chains[3])).sum();
    };
    sums[pattern] = sums[pattern] + Residual{add_up(totals[0]), add_up(totals[1])};
  };
  model.items().scan(patterns, context, sum_block);
  return sums;
}

// The interaction of two sets of rows, in standard errors, from the residuals in their four cells.
double contrast(const Residual& both, const Residual& first, const Residual& second,
                const Residual& all) {
  const Residual cells[] = {both, all - first - second + both, first - both, second - both};
  // Keeps a cell without rows from counting, also after rounding.
  const double floor = 0.05 + 1e-6 * all.variance;
  double effect = 0;
  double variance = 0;
  for (int cell = 0; cell < 4; ++cell) {
    const double inverse = 1 / (std::fabs(cells[cell].variance) + floor);
    effect += (cell < 2 ? inverse : -inverse) * cells[cell].sum;
    variance += inverse;
  }
  return effect / std::sqrt(variance);
}

// For each pattern, the weakest interaction of one item with the rest, or 0 if their signs differ.
std::vector<double> weakest_contrasts(const OutcomeModel& model, const Level& level,
                                      const Level& below, const std::vector<std::size_t>& chosen,
                                      const Context& context) {
  const Items& items = model.items();
  // Each set of rows is summed once. A place of 0 stands for all rows.
  std::vector<int> wholes, parts, singles{items.everything()};
  std::vector<std::uint32_t> place_of_part(below.size(), ~0U), place_of_item(items.size());
  for (const std::size_t pattern : chosen) {
    for (int i = 0; i < level.length; ++i) {
      const int item = level.patterns()[pattern][i];
      wholes.push_back(item);
      if (place_of_item[item] == 0) {
        place_of_item[item] = static_cast<std::uint32_t>(singles.size());
        singles.push_back(item);
      }
      const std::size_t part = level.part(pattern, i);
      if (place_of_part[part] != ~0U) continue;
      place_of_part[part] = static_cast<std::uint32_t>(parts.size() / below.length);
      parts.insert(parts.end(), below.patterns()[part], below.patterns()[part] + below.length);
    }
  }
  const auto of_whole = sum_residuals(model, as_patterns(wholes, level.length), context);
  const auto of_part = sum_residuals(model, as_patterns(parts, below.length), context);
  const auto of_item = sum_residuals(model, as_patterns(singles, 1), context);
  std::vector<double> weakest(chosen.size());
  for (std::size_t k = 0; k < chosen.size(); ++k) {
    for (int i = 0; i < (level.length == 2 ? 1 : level.length); ++i) {
      const double z = contrast(of_whole[k], of_part[place_of_part[level.part(chosen[k], i)]],
                                of_item[place_of_item[wholes[k * level.length + i]]], of_item[0]);
      if (i == 0 || std::fabs(z) < std::fabs(weakest[k]))
        weakest[k] = i == 0 || z * weakest[k] > 0 ? z : 0;
      if (z * weakest[k] <= 0) weakest[k] = 0;
    }
  }
  return weakest;
}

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
