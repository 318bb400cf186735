#include "core/copula/design.h"

#include <algorithm>
#include <numeric>
#include <string>

#include "core/random/truncated_normal.h"
#include "core/runtime/pack.h"

namespace causalmine {
namespace {

// With fewer values missing, their mechanism cannot bend a continuous margin noticeably.
constexpr double kMostGappedShare = 0.02;
// Past these, one factorisation outlasts an interrupt, and the imputations take gigabytes.
constexpr std::size_t kMostColumns = 2000;
constexpr std::size_t kMostSlots = 5000;
// With more, levels are so rare that the probit's weights fit chance.
constexpr std::size_t kMostUtilityLevels = 8;
constexpr std::size_t kCurveDegree = 4;

enum class Role { fixed, gapped, latent };

Role role_of(const Margin& margin) {
  const bool few_missing = static_cast<double>(margin.missing) <=
                           kMostGappedShare * static_cast<double>(margin.scores.size());
  if (margin.as_indicators || (margin.kind == MarginKind::continuous && few_missing)) {
    return margin.missing == 0 ? Role::fixed : Role::gapped;
  }
  return Role::latent;
}

void lay_out_columns(Design& design) {
  const std::vector<Margin>& margins = design.margins;
  std::vector<std::size_t> nodes(margins.size());
  std::iota(nodes.begin(), nodes.end(), 0);
  std::stable_sort(nodes.begin(), nodes.end(), [&](std::size_t a, std::size_t b) {
    return std::pair(role_of(margins[a]), margins[a].missing) <
           std::pair(role_of(margins[b]), margins[b].missing);
  });
  design.columns.resize(1);
  design.first_gapped = design.first_latent = 1;
  design.slots.resize(margins.size());
  for (const std::size_t node : nodes) {
    const Margin& margin = margins[node];
    const std::size_t count = margin.as_indicators ? margin.contrasts.size() : 1;
    const Span slots{design.width() - 1, design.width() - 1 + count};
    design.slots[node] = {slots, slots, {}};
    design.columns.insert(design.columns.end(), count, {node, {}});
    if (role_of(margin) == Role::fixed) design.first_gapped = design.width();
    if (role_of(margin) != Role::latent) design.first_latent = design.width();
  }
}

void lay_out_slots(Design& design) {
  const std::vector<Margin>& margins = design.margins;
  design.slot_count = design.width() - 1;
  const auto categories = std::count_if(margins.begin(), margins.end(),
                                        [](const Margin& margin) { return margin.as_indicators; });
  for (std::size_t node = 0; categories > 1 && node < margins.size(); ++node) {
    if (!margins[node].as_indicators || margins[node].segments.size() > kMostUtilityLevels)
      continue;
    const std::size_t count = margins[node].contrasts.size();
    design.utility_nodes.push_back(node);
    design.utility_count += count;
    design.slots[node].latent = {design.slot_count, design.slot_count + count};
    design.slot_count += count;
  }
  for (std::size_t column = design.first_latent; column < design.width(); ++column) {
    const std::size_t count = design.margin_of(column).contrasts.size();
    if (count == 0) continue;
    design.slots[design.columns[column].node].observed = {design.slot_count,
                                                          design.slot_count + count};
    design.slot_count += count;
  }
  if (static_cast<std::size_t>(categories) < design.utility_nodes.size() + 2) return;
  for (std::size_t column = 1; column < design.width(); ++column) {
    if (design.margin_of(column).as_indicators) continue;
    design.slots[design.columns[column].node].curve = {design.slot_count,
                                                       design.slot_count + kCurveDegree};
    design.slot_count += kCurveDegree;
  }
}

void check_size(const Design& design) {
  const std::string needed = "These variables need " + std::to_string(design.width() - 1) +
                             " columns (one each, and one more for each further unordered level)";
  if (design.width() > kMostColumns + 1) {
    throw LimitExceeded(needed + ", and the limit is " + std::to_string(kMostColumns) +
                        ". Use fewer variables, or rank_pc().");
  }
  if (design.slot_count > kMostSlots) {
    throw LimitExceeded("These variables and their levels add up to " +
                        std::to_string(design.slot_count) + ", and the limit is " +
                        std::to_string(kMostSlots) + ". Use fewer variables, or rank_pc().");
  }
  if (design.needs_chain() && !design_fits(design.rows, design.width())) {
    throw LimitExceeded(needed + ", but there are only " + std::to_string(design.rows) +
                        " rows. With tied or missing values the copula needs more rows than "
                        "columns. Use fewer variables, or rank_pc().");
  }
}

template <class T>
void reorder(std::vector<T>& values, const std::vector<std::size_t>& order) {
  const std::vector<T> old = values;
  for (std::size_t row = 0; row < order.size(); ++row) values[row] = old[order[row]];
}

// Rows with gaps go last, so that most blocks can skip the gapped columns.
void cut_blocks(const Context& context, Design& design) {
  std::vector<std::size_t> first_sampled(design.rows, design.first_latent);
  for (std::size_t column = design.first_latent; column-- > design.first_gapped;) {
    const Margin& margin = design.margin_of(column);
    for (std::size_t row = 0; row < design.rows; ++row) {
      if (margin.segment_of[row] == margin.segments.size()) first_sampled[row] = column;
    }
  }
  if (design.first_gapped < design.first_latent) {
    std::vector<std::size_t> order(design.rows);
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin(), order.end(), [&](std::size_t a, std::size_t b) {
      return first_sampled[a] > first_sampled[b];
    });
    reorder(first_sampled, order);
    context.parallel_for(design.margins.size(), [&](std::size_t node, int /*slot*/) {
      reorder(design.margins[node].segment_of, order);
      reorder(design.margins[node].scores, order);
    });
  }
  for (std::size_t begin = 0; begin < design.rows; begin += kMostTruncatedCells) {
    const std::size_t end = std::min(begin + kMostTruncatedCells, design.padded_rows);
    design.blocks.push_back({{begin, end}, first_sampled[std::min(end, design.rows) - 1]});
  }
}

void fill_column(Design& design, std::size_t column) {
  AlignedVector<float>& values = design.columns[column].values;
  const Margin& margin = design.margin_of(column);
  if (column == 0) {
    values.assign(design.rows, 1);
  } else if (margin.as_indicators) {
    const std::size_t first_slot = design.slots[design.columns[column].node].observed.begin;
    std::vector<float> contrast = margin.contrasts[column - 1 - first_slot];
    contrast.push_back(0);
    values.reserve(design.padded_rows);
    for (const std::uint8_t level : margin.segment_of) values.push_back(contrast[level]);
  } else {
    values.reserve(design.padded_rows);
    values.assign(margin.scores.begin(), margin.scores.end());
  }
  values.resize(design.padded_rows);
}

std::vector<double> constant_products(const Context& context, const Design& design) {
  constexpr std::size_t kTargetsPerTask = 16;
  ColumnPointers<float> x;
  for (const DesignColumn& column : design.columns) x.push_back(column.values.data());
  x.resize(design.stride());
  std::vector<double> products(x.size() * x.size());
  const std::size_t tasks = (design.first_latent + kTargetsPerTask - 1) / kTargetsPerTask;
  context.parallel_for(tasks, [&](std::size_t task, int /*slot*/) {
    const std::size_t begin = (tasks - 1 - task) * kTargetsPerTask;
    for (const RowBlock& block : design.blocks) {
      context.checkpoint();
      const Span targets{begin, std::clamp(block.first_sampled, begin, begin + kTargetsPerTask)};
      add_cross_products(context.simd(), x, block.rows, targets, products.data());
    }
  });
  return products;
}

}  // namespace

std::size_t Design::row_tasks() const {
  constexpr std::size_t kLeastMultiplications = 2'000'000;
  constexpr std::size_t kMostTasks = 24;
  const std::size_t work = rows * width() * (sampled() + utility_count);
  // Each task has a cross-product of its own, which must stay small beside its rows.
  const std::size_t wanted = std::min(work / kLeastMultiplications, rows / (2 * stride()));
  return std::clamp<std::size_t>(wanted, 1, std::min(kMostTasks, blocks.size()));
}

bool design_fits(std::size_t rows, std::size_t width) {
  return width < rows && width <= kMostColumns + 1;
}

Design make_design(const Context& context, const std::vector<MarginInput>& inputs) {
  Design design;
  design.rows = inputs.front().values.rows;
  design.padded_rows = padded_for_packs(design.rows);
  design.margins.resize(inputs.size());
  context.parallel_for(inputs.size(), [&](std::size_t node, int /*slot*/) {
    design.margins[node] = read_margin(inputs[node], context);
  });
  lay_out_columns(design);
  lay_out_slots(design);
  check_size(design);
  cut_blocks(context, design);
  context.parallel_for(design.width(),
                       [&](std::size_t column, int /*slot*/) { fill_column(design, column); });
  for (Margin& margin : design.margins) margin.scores = std::vector<float>();
  design.constant_products = constant_products(context, design);
  return design;
}

}  // namespace causalmine
