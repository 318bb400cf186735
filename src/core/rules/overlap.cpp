#include "core/rules/overlap.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>

#include "core/rules/row_sample.h"
#include "core/rules/strata.h"

namespace causalmine {
namespace {

constexpr int kMostGroups = 1024;

// A variable on the sampled rows. Group 0 is missing.
struct Sampled {
  std::vector<std::uint16_t> group_of_row;
  int groups = 0;
  std::vector<double> effects;  // By group, for a control with missing values.
};

Sampled take_sample(const Table& table, int variable, std::vector<int> group_of_level,
                    const RowSample& sample) {
  Sampled sampled;
  for (int& group : group_of_level) group = group < kMostGroups ? group : 0;
  sampled.groups = *std::max_element(group_of_level.begin(), group_of_level.end()) + 1;
  sampled.group_of_row.resize(sample.rows.size());
  table.codes(variable).visit([&](const auto* levels) {
    for (std::size_t i = 0; i < sample.rows.size(); ++i) {
      sampled.group_of_row[i] = static_cast<std::uint16_t>(group_of_level[levels[sample.rows[i]]]);
    }
  });
  return sampled;
}

// Group 1 holds the infrequent values, and each frequent item has a group after that.
std::vector<int> group_by_frequent_item(const Items& items, int variable) {
  const Variable& described = items.table().variables[variable];
  std::vector<int> group_of_value(described.items + 1, 1);
  group_of_value[0] = 0;
  int groups = 2;
  for (int item = items.first_of(variable); item < items.first_of(variable + 1); ++item) {
    group_of_value[items[item].value + 1] = groups++;
  }
  std::vector<int> group_of_level;
  for (const int value : described.item_of_level)
    group_of_level.push_back(group_of_value[value + 1]);
  return group_of_level;
}

// The weights by exposure group and control group, and in a last row their sums where the exposure
// is observed.
std::vector<double> cross_tabulate(const Sampled& exposure, const Sampled& control,
                                   const RowSample& sample) {
  const std::size_t width = control.groups;
  std::vector<double> cells((exposure.groups + 1) * width);
  for (std::size_t i = 0; i < sample.rows.size(); ++i) {
    cells[exposure.group_of_row[i] * width + control.group_of_row[i]] += sample.mass[i];
  }
  for (int item = 1; item < exposure.groups; ++item) {
    for (std::size_t g = 0; g < width; ++g)
      cells[exposure.groups * width + g] += cells[item * width + g];
  }
  return cells;
}

struct Noise {
  double rows_per_mass;
  double margin;  // The logarithm of the odds against a false alarm.
};

// How many independent rows a unit of the sample's mass is worth.
double rows_per_mass(const Table& table, const RowSample& sample) {
  double sum = 0;
  double squares = 0;
  for (std::size_t i = 0; i < sample.rows.size(); ++i) {
    const double mass = sample.mass[i];
    const bool stands_for_others = mass <= static_cast<float>(sample.quantum);
    sum += mass;
    squares += mass * mass / (stands_for_others ? 1 : table.weight[sample.rows[i]]);
  }
  return sum / squares;
}

// The mean effect on the log odds of each group of a control.
std::vector<double> group_effects(const OutcomeModel& model, int control, const Sampled& sampled,
                                  const RowSample& sample) {
  const std::vector<float> without = model.score_without({control});
  std::vector<double> effects(sampled.groups), masses(sampled.groups);
  for (std::size_t i = 0; i < sample.rows.size(); ++i) {
    const std::size_t row = sample.rows[i];
    effects[sampled.group_of_row[i]] += sample.mass[i] * (model.score()[row] - without[row]);
    masses[sampled.group_of_row[i]] += sample.mass[i];
  }
  for (int g = 0; g < sampled.groups; ++g) effects[g] /= masses[g] > 0 ? masses[g] : 1;
  return effects;
}

// The excess of cases that the control causes among the exposed where it is observed, scaled to
// the rows where it is not.
double hidden_excess(const double* counts, const double* sizes,
                     const std::vector<double>& effects) {
  const double observed = std::accumulate(sizes + 1, sizes + effects.size(), 0.0);
  const double exposed = std::accumulate(counts + 1, counts + effects.size(), 0.0);
  if (exposed == 0) return 0;
  double excess = 0;
  for (std::size_t g = 1; g < effects.size(); ++g)
    excess += (counts[g] - exposed * sizes[g] / observed) * effects[g];
  return std::fabs(excess) * std::min(sizes[0] / observed, counts[0] / exposed);
}

Explained explain(const std::vector<double>& cells, const Sampled& control, const Noise& noise) {
  const std::size_t width = control.groups;
  const double* sizes = &cells[cells.size() - width];
  const double total = std::accumulate(sizes, sizes + width, 0.0);
  const auto occupied = std::count_if(sizes, sizes + width, [](double size) { return size > 0; });
  const double degrees = std::max(1.0, static_cast<double>(occupied) - 1);
  const double rows = total * noise.rows_per_mass;
  Explained explained;
  for (const double* counts = &cells[2 * width]; counts < sizes; counts += width) {
    const double exposed = std::accumulate(counts, counts + width, 0.0);
    if (std::min(exposed, total - exposed) * noise.rows_per_mass < 3) continue;
    const double variance = exposed * (1 - exposed / total);
    double between = -exposed * exposed / total;
    for (std::size_t g = 0; g < width; ++g)
      between += counts[g] > 0 ? counts[g] * counts[g] / sizes[g] : 0;
    const double statistic = rows * between / variance;
    // The tail bound of Laurent and Massart.
    if (statistic <= degrees + 2 * std::sqrt(degrees * noise.margin) + 2 * noise.margin) continue;
    const double share = (statistic - degrees) / (rows - degrees);
    explained.greatest = std::max(explained.greatest, share);
    explained.mean += share * exposed / total;
    if (control.effects.empty()) continue;
    explained.bias = std::max(explained.bias,
                              hidden_excess(counts, sizes, control.effects) / std::sqrt(variance));
  }
  return explained;
}

}  // namespace

std::vector<std::vector<Explained>> explained_shares(const OutcomeModel& model,
                                                     const std::vector<int>& exposures,
                                                     const std::vector<int>& controls,
                                                     const Context& context) {
  const Items& items = model.items();
  const Table& table = items.table();
  const RowSample sample(model.residuals().variance.data(), table.rows,
                         std::max<std::size_t>(10000, table.rows / 32));
  const int resolution = static_cast<int>(std::clamp(std::sqrt(table.total) / 3, 4.0, 32.0));
  std::vector<Sampled> sampled(controls.size());
  context.parallel_for(controls.size(), [&](std::size_t c, int) {
    const std::vector<int> groups = group_levels(table.variables[controls[c]], resolution);
    sampled[c] = take_sample(table, controls[c], groups, sample);
    if (table.has_missing(controls[c]))
      sampled[c].effects = group_effects(model, controls[c], sampled[c], sample);
  });
  const Noise noise{rows_per_mass(table, sample),
                    std::log(2 + static_cast<double>(controls.size()))};
  std::vector<std::vector<Explained>> shares(exposures.size());
  context.parallel_for(controls.empty() ? 0 : exposures.size(), [&](std::size_t e, int) {
    const Sampled exposure =
        take_sample(table, exposures[e], group_by_frequent_item(items, exposures[e]), sample);
    for (const Sampled& control : sampled) {
      context.checkpoint();
      shares[e].push_back(explain(cross_tabulate(exposure, control, sample), control, noise));
    }
  });
  return shares;
}

}  // namespace causalmine
