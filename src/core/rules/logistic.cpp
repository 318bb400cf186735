#include "core/rules/logistic.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/rules/information.h"
#include "core/stats/distributions.h"

namespace causalmine {
namespace {

// A normal prior with standard deviation 2, which keeps separated and aliased columns finite.
constexpr double kRidge = 0.25;
constexpr std::size_t kMostColumns = 1000;
constexpr std::size_t kMostNewColumns = 500;
constexpr std::size_t kMostNewMainTerms = 48;
constexpr int kRoundsWithSelection = 8;
constexpr int kMostRounds = 25;
constexpr std::size_t kBlockRows = 2048;

// The score statistic of a term, as if it were unrelated to the terms in the model.
double rough_statistic(const std::vector<Residual>& columns, Residual rest) {
  double statistic = -rest.sum * rest.sum / (rest.variance + kRidge);
  for (const Residual& column : columns) {
    statistic += column.sum * column.sum / (column.variance + kRidge);
    rest = rest - column;
  }
  return std::max(0.0, statistic + rest.sum * rest.sum / (std::fabs(rest.variance) + kRidge));
}

}  // namespace

Logistic::Logistic(const Table& table, int outcome)
    : table_(&table), outcome_(outcome), score_(table.rows) {
  const double cases = table.class_total[outcome];
  events_ = std::min(cases, table.total - cases);
  intercept_ = std::log(cases / (table.total - cases));
  residuals_.sum.resize(words_for(table.rows) * 64);
  residuals_.variance.resize(residuals_.sum.size());
}

int Logistic::add(Term term) {
  members_.emplace_back();
  members_.back().size = term.columns;
  members_.back().term = std::move(term);
  return static_cast<int>(members_.size()) - 1;
}

// Brings the scores and residuals up to date, and returns the penalised deviance.
double Logistic::evaluate(const Context& context) {
  const Table& table = *table_;
  struct Sums {
    Residual residual;
    double log_likelihood = 0;
  };
  std::vector<Sums> sums((table.rows + kBlockRows - 1) / kBlockRows);
  std::vector<const Term*> terms;
  double deviance = 0;
  for (const Member& member : members_) {
    if (!member.in) continue;
    terms.push_back(&member.term);
    for (const double value : member.term.coefficients) deviance += kRidge * value * value;
  }
  context.parallel_for(sums.size(), [&](std::size_t block, int) {
    const std::size_t begin = block * kBlockRows;
    const std::size_t end = std::min(table.rows, begin + kBlockRows);
    std::fill_n(&score_[begin], end - begin, static_cast<float>(intercept_));
    for (const Term* term : terms) term->add_effect(table, begin, end, 1, score_.data());
    Sums sum;
    for (std::size_t row = begin; row < end; ++row) {
      const float sign = table.outcome[row] == outcome_ ? 1 : -1;
      const float odds_against = std::exp(std::min(-sign * score_[row], 60.0F));
      const float right = 1 / (1 + odds_against);
      const float wrong = static_cast<float>(table.weight[row]) * odds_against * right;
      residuals_.sum[row] = sign * wrong;
      residuals_.variance[row] = wrong * right;
      sum.residual = sum.residual + Residual{sign * wrong, wrong * right};
      sum.log_likelihood += table.weight[row] * std::log(right);
    }
    sums[block] = sum;
  });
  total_ = {};
  for (const Sums& sum : sums) {
    total_ = total_ + sum.residual;
    deviance -= 2 * sum.log_likelihood;
  }
  return deviance;
}

// The members that are in, and the most promising of the others, in their own order.
std::vector<int> Logistic::choose_pool(bool everything, const Context& context) {
  context.parallel_for(members_.size(), [&](std::size_t index, int) {
    Member& member = members_[index];
    if (!member.in && !member.offered) return;
    member.column_sums = member.term.sum_columns(*table_, residuals_);
    if (member.in && member.crude_log_p <= 0) return;
    member.statistic = rough_statistic(member.column_sums, total_);
    member.log_p = chi_square_log_tail(member.statistic, static_cast<double>(member.size));
    if (member.crude_log_p > 0) member.crude_log_p = member.log_p;
  });
  std::vector<int> pool;
  std::vector<int> waiting;
  for (int index = 0; index < static_cast<int>(members_.size()); ++index) {
    const Member& member = members_[index];
    if (member.in || (member.offered && member.term.is_product())) {
      pool.push_back(index);
    } else if (member.offered && (everything || member.log_p < std::log(0.2))) {
      waiting.push_back(index);
    }
  }
  std::stable_sort(waiting.begin(), waiting.end(),
                   [&](int a, int b) { return members_[a].log_p < members_[b].log_p; });
  std::size_t columns = 0;
  for (std::size_t rank = 0; rank < std::min(waiting.size(), kMostNewMainTerms); ++rank) {
    if ((columns += members_[waiting[rank]].size) > kMostNewColumns) break;
    pool.push_back(waiting[rank]);
  }
  std::sort(pool.begin(), pool.end());
  return pool;
}

std::vector<double> Logistic::coefficients(const std::vector<int>& pool) const {
  std::vector<double> all{intercept_};
  for (const int index : pool) {
    const std::vector<double>& own = members_[index].term.coefficients;
    all.insert(all.end(), own.begin(), own.end());
  }
  return all;
}

// The gradient is exact. On tall data the information comes from a sample of the rows, which
// changes the path of Newton's method and not its end.
Triangle Logistic::build_system(const std::vector<int>& pool, const Context& context) {
  std::vector<const Term*> terms;
  std::vector<double> gradient{total_.sum};
  for (const int index : pool) {
    terms.push_back(&members_[index].term);
    for (const Residual& column : members_[index].column_sums) gradient.push_back(column.sum);
  }
  const std::size_t size = gradient.size();
  const RowSample sample(residuals_.variance.data(), table_->rows,
                         std::max({std::size_t{8000}, 40 * size, table_->rows / 64}));
  Triangle system = information_matrix(*table_, terms, sample, context);
  const std::vector<double> current = coefficients(pool);
  for (std::size_t i = 0; i < size; ++i) {
    // Damps the directions that rest on rows the sample may have missed.
    system(i, i) += sample.quantum / 2 + 1e-9 * system(i, i) + 1e-9;
    for (std::size_t j = 0; j < i; ++j) {
      gradient[i] += system.row(i)[j] * current[j];
      gradient[j] += system.row(i)[j] * current[i];
    }
    gradient[i] += system(i, i) * current[i];
    if (i > 0) system(i, i) += kRidge;
  }
  std::copy(gradient.begin(), gradient.end(), system.row(size));
  return system;
}

// Halves the step until the deviance rises by no more than `allowance`. True for a whole step.
bool Logistic::move_towards(const std::vector<int>& pool, const std::vector<double>& target,
                            double allowance, const Context& context) {
  const std::vector<double> start = coefficients(pool);
  const double limit = deviance_ * (1 + 1e-6) + allowance;
  for (int halvings = 0;; ++halvings) {
    const double share = std::ldexp(1.0, -halvings);
    std::size_t column = 0;
    const auto next = [&] {
      const double value = (1 - share) * start[column] + share * target[column];
      ++column;
      return value;
    };
    intercept_ = next();
    for (const int index : pool) {
      for (double& value : members_[index].term.coefficients) {
        value = next();
        members_[index].in = members_[index].in || value != 0;
      }
    }
    deviance_ = evaluate(context);
    if (deviance_ <= limit || halvings == 20) return halvings == 0;
  }
}

// True if nothing is left to do.
bool Logistic::step(const std::vector<int>& pool, int round, const Context& context) {
  Triangle system = build_system(pool, context);
  std::vector<Block> blocks(1);
  blocks[0].size = 1;
  blocks[0].in = blocks[0].fixed = true;
  for (const int index : pool) {
    Block block = members_[index];
    block.first = blocks.back().first + blocks.back().size;
    block.fixed = block.fixed || (round >= kRoundsWithSelection && !block.only_helps);
    for (int& needed : block.needs) {
      const auto place = std::lower_bound(pool.begin(), pool.end(), needed);
      const bool pooled = place != pool.end() && *place == needed;
      block.fixed = block.fixed || !pooled;
      needed = pooled ? static_cast<int>(place - pool.begin()) + 1 : 0;
    }
    blocks.push_back(std::move(block));
  }
  const auto room = static_cast<std::size_t>(std::clamp<double>(events_ / 3, 12, kMostColumns));
  const std::vector<double> target =
      select_blocks(system, blocks, {room, round == 0 && !fitted_}, context);

  bool changed = false;
  double allowance = 0;
  for (std::size_t place = 0; place < pool.size(); ++place) {
    Member& member = members_[pool[place]];
    const Block& block = blocks[place + 1];
    changed = changed || member.in != block.in;
    if (member.in && !block.in) allowance += 2 * block.statistic + 1;
    member.in = block.in;
    member.statistic = block.statistic;
    member.log_p = block.log_p;
  }
  const double before = deviance_;
  const bool whole = move_towards(pool, target, allowance, context);
  // Newton's next step would gain a small share of what this one did.
  const double negligible = 3 + 0.02 * static_cast<double>(target.size()) + 1e-6 * before;
  return std::fabs(before - deviance_) < negligible + allowance && (whole || !changed);
}

void Logistic::fit(const Context& context) {
  deviance_ = evaluate(context);
  for (int round = 0; round < kMostRounds; ++round) {
    const std::vector<int> pool = choose_pool(!fitted_ && round < 2, context);
    if (step(pool, round, context)) break;
  }
  fitted_ = true;
}

}  // namespace causalmine
