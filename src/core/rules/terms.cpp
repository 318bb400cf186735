#include "core/rules/terms.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/runtime/pack.h"

namespace causalmine {
namespace {

constexpr int kMostLevelsWithoutSpline = 7;
constexpr std::size_t kMostLevelColumns = 300;
constexpr double kLeastLevelShare = 0.001;

// Evenly spread over the levels, and on both sides of any heavy one, such as zero, where the
// effect may jump.
std::vector<int> choose_knots(const std::vector<double>& level_total, int pieces) {
  const int levels = static_cast<int>(level_total.size()) - 1;
  const double observed = std::accumulate(level_total.begin() + 1, level_total.end(), 0.0);
  std::vector<int> knots;
  for (int piece = 0; piece <= pieces; ++piece) {
    knots.push_back(1 + ((levels - 1) * piece + pieces / 2) / pieces);
  }
  for (int level = 1; level <= levels; ++level) {
    if (level_total[level] < 0.25 * observed) continue;
    knots.insert(knots.end(), {std::max(1, level - 1), level, std::min(levels, level + 1)});
  }
  std::sort(knots.begin(), knots.end());
  knots.erase(std::unique(knots.begin(), knots.end()), knots.end());
  return knots;
}

void fill_spline(Term& term, const std::vector<double>& level_total, int pieces) {
  const std::vector<int> knots = choose_knots(level_total, pieces);
  term.spline = true;
  term.columns = static_cast<int>(knots.size());
  for (int knot = 0; knot + 1 < term.columns; ++knot) {
    const auto width = static_cast<float>(knots[knot + 1] - knots[knot]);
    for (int level = knots[knot]; level <= knots[knot + 1]; ++level) {
      const float along = static_cast<float>(level - knots[knot]) / width;
      term.basis[level] = {{{knot, 1 - along}, {knot + 1, along}}};
    }
  }
  if (level_total[0] > 0) term.basis[0][0] = {term.columns++, 1};
}

void fill_levels(Term& term, const std::vector<double>& level_total, double total) {
  std::vector<int> order(level_total.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](int a, int b) { return level_total[a] > level_total[b]; });
  const double least =
      order.size() > 16 ? std::min(kLeastLevelShare * total, level_total[order[0]] / 8) : 0;
  int pooled = -1;
  for (std::size_t rank = 0; rank < order.size() && level_total[order[rank]] > 0; ++rank) {
    const bool rare = rank >= kMostLevelColumns || level_total[order[rank]] < least;
    if (rare && pooled < 0) pooled = term.columns++;
    term.basis[order[rank]][0] = {rare ? pooled : term.columns++, 1};
  }
}

// The columns add up to the intercept, so the heaviest can go.
void drop_heaviest_column(Term& term, const std::vector<double>& level_total) {
  std::vector<double> mass(term.columns);
  for (std::size_t level = 0; level < term.basis.size(); ++level) {
    for (const auto& entry : term.basis[level])
      mass[entry.column] += entry.value * level_total[level];
  }
  const auto heaviest = std::max_element(mass.begin(), mass.end()) - mass.begin();
  for (auto& entries : term.basis) {
    for (Term::Entry& entry : entries) {
      if (entry.column == heaviest) entry = {};
      if (entry.column > heaviest) --entry.column;
    }
  }
  --term.columns;
}

}  // namespace

Term main_term(const Table& table, int variable, double events) {
  const int levels = table.variables[variable].levels();
  const std::vector<double>& level_total = table.level_total[variable];
  const int pieces = static_cast<int>(std::clamp(std::sqrt(events) / 4.5, 2.0, 32.0));
  Term term;
  term.variables = {variable};
  term.basis.resize(levels + 1);
  if (table.variables[variable].numeric &&
      levels > std::max(pieces + 1, kMostLevelsWithoutSpline)) {
    fill_spline(term, level_total, pieces);
  } else {
    fill_levels(term, level_total, table.total);
  }
  drop_heaviest_column(term, level_total);
  term.coefficients.resize(term.columns);
  return term;
}

Term product_term(std::vector<int> variables, Bits rows) {
  Term term;
  term.variables = std::move(variables);
  term.rows = std::move(rows);
  term.columns = 1;
  term.coefficients.resize(1);
  return term;
}

void Term::add_effect(const Table& table, std::size_t begin, std::size_t end, float factor,
                      float* score) const {
  if (is_product()) {
    const float effect = factor * static_cast<float>(coefficients[0]);
    for (std::size_t word = begin / 64; word < words_for(end); ++word) {
      for_each_bit(rows[word], word * 64, [=](std::size_t row) { score[row] += effect; });
    }
    return;
  }
  std::vector<float> effects(basis.size());
  for (std::size_t level = 0; level < basis.size(); ++level) {
    for (const Entry& entry : basis[level]) {
      effects[level] += factor * entry.value * static_cast<float>(coefficients[entry.column]);
    }
  }
  table.codes(variables[0]).visit([=, effect = effects.data()](const auto* levels) {
#pragma GCC unroll 4
    for (std::size_t row = begin; row < end; ++row) score[row] += effect[levels[row]];
  });
}

std::vector<Residual> Term::sum_columns(const Table& table, const Residuals& residuals) const {
  const float* sum = residuals.sum.data();
  const float* variance = residuals.variance.data();
  std::vector<Residual> sums(columns);
  if (is_product()) {
    Residual total;
    for_each_bit(rows, [&](std::size_t row) { total = total + Residual{sum[row], variance[row]}; });
    return {total};
  }
  // Several copies, so that rows of one level do not wait for each other.
  constexpr std::size_t kCopies = 8;
  using Pair = Pack<double, 16>;
  std::vector<Pair> of_level(basis.size() * kCopies);
  table.codes(variables[0])
      .visit([=, cell = of_level.data(), count = table.rows](const auto* levels) {
        for (std::size_t row = 0; row < count; ++row) {
          cell[levels[row] * kCopies + row % kCopies] +=
              Pair(Pair::Vector{sum[row], variance[row]});
        }
      });
  for (std::size_t cell = 0; cell < of_level.size(); ++cell) {
    for (const auto& [column, value] : basis[cell / kCopies]) {
      sums[column] = sums[column] + Residual{value * of_level[cell][0], value * of_level[cell][1]};
    }
  }
  return sums;
}

}  // namespace causalmine
