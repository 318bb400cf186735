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
  for (int item = 0; item < items.size(); ++item) {
    if (items[item].variable == variable) group_of_value[items[item].value + 1] = groups++;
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
  double rows_per_weight;
  double margin;  // The logarithm of the odds against a false alarm.
};

// From the control's groups `first` to `width` - 1.
double greatest_share(const std::vector<double>& cells, std::size_t first, std::size_t width,
                      const Noise& noise) {
  const double* sizes = &cells[cells.size() - width];
  const double total = std::accumulate(sizes + first, sizes + width, 0.0);
  const auto occupied =
      std::count_if(sizes + first, sizes + width, [](double size) { return size > 0; });
  const double degrees = std::max(1.0, static_cast<double>(occupied) - 1);
  const double rows = total * noise.rows_per_weight;
  double greatest = 0;
  for (const double* counts = &cells[2 * width]; counts < sizes; counts += width) {
    const double exposed = std::accumulate(counts + first, counts + width, 0.0);
    if (exposed == 0 || exposed >= total) continue;
    double between = -exposed * exposed / total;
    for (std::size_t g = first; g < width; ++g)
      between += counts[g] > 0 ? counts[g] * counts[g] / sizes[g] : 0;
    const double statistic = rows * between / (exposed * (1 - exposed / total));
    // The tail bound of Laurent and Massart.
    if (statistic > degrees + 2 * std::sqrt(degrees * noise.margin) + 2 * noise.margin) {
      greatest = std::max(greatest, (statistic - degrees) / (rows - degrees));
    }
  }
  return greatest;
}

}  // namespace

std::vector<std::vector<Explained>> explained_shares(const Items& items,
                                                     const std::vector<int>& exposures,
                                                     const std::vector<int>& controls,
                                                     const Context& context) {
  const Table& table = items.table();
  const RowSample sample(table.weight.data(), table.rows,
                         std::max<std::size_t>(10000, table.rows / 32));
  const int resolution = static_cast<int>(std::clamp(std::sqrt(table.total) / 3, 4.0, 32.0));
  std::vector<Sampled> sampled(controls.size());
  context.parallel_for(controls.size(), [&](std::size_t c, int) {
    const std::vector<int> groups = group_levels(table.variables[controls[c]], resolution);
    sampled[c] = take_sample(table, controls[c], groups, sample);
  });
  const Noise noise{1 / std::max(1.0, sample.quantum),
                    std::log(2 + static_cast<double>(controls.size()))};
  std::vector<std::vector<Explained>> shares(exposures.size());
  context.parallel_for(controls.empty() ? 0 : exposures.size(), [&](std::size_t e, int) {
    const Sampled exposure =
        take_sample(table, exposures[e], group_by_frequent_item(items, exposures[e]), sample);
    for (const Sampled& control : sampled) {
      context.checkpoint();
      const std::vector<double> cells = cross_tabulate(exposure, control, sample);
      shares[e].push_back({greatest_share(cells, 0, control.groups, noise),
                           greatest_share(cells, 1, control.groups, noise)});
    }
  });
  return shares;
}

}  // namespace causalmine
