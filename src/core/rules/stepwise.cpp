#include "core/rules/stepwise.h"

#include <algorithm>
#include <cmath>

#include "core/stats/distributions.h"

namespace causalmine {
namespace {

// The score statistic of a block that is out, and the Wald statistic of one that is in.
double block_statistic(Triangle& system, const Block& block, std::vector<double>& scratch) {
  const std::size_t size = block.size;
  const double sign = block.in ? -1 : 1;
  scratch.resize((size + 1) * size);
  // Cholesky, with the right-hand side as a last row.
  double statistic = 0;
  for (std::size_t i = 0; i <= size; ++i) {
    const double* source = system.row(i < size ? block.first + i : system.size() - 1) + block.first;
    double* row = &scratch[i * size];
    for (std::size_t j = 0; j <= std::min(i, size - 1); ++j) {
      const double* above = &scratch[j * size];
      double rest = sign * source[j];
      for (std::size_t k = 0; k < j; ++k) rest -= row[k] * above[k];
      row[j] = i == j ? 1 / std::sqrt(std::max(rest, 1e-300)) : rest * above[j];
      if (i == size) statistic += row[j] * row[j];
    }
  }
  return std::isfinite(statistic) ? statistic : 0;
}

const double kLogSlack = std::log(2.0);

class Selection {
 public:
  Selection(Triangle& system, std::vector<Block>& blocks, const Context& context)
      : system_(system), blocks_(blocks), context_(context), needed_by_(blocks.size()) {
    for (Block& block : blocks_) {
      if (!block.in) continue;
      block.in = false;
      toggle(block);
    }
  }

  bool step_forward(std::size_t most_columns) {
    Block* best = nullptr;
    for (Block& block : blocks_) {
      if (block.in || block.fixed || block.only_helps || columns_ + block.size > most_columns)
        continue;
      const auto is_in = [&](int needed) { return blocks_[needed].in; };
      if (!std::all_of(block.needs.begin(), block.needs.end(), is_in)) continue;
      assess(block);
      if (block.log_p < block.log_level && (!best || block.log_p < best->log_p)) best = &block;
    }
    if (best) toggle(*best);
    return best != nullptr;
  }

  // Lets every block in, and keeps those that are far beyond doubt.
  void eliminate_from_all() {
    for (Block& block : blocks_) {
      if (!block.in && !block.fixed) toggle(block);
    }
    log_slack_ = -std::log(100.0);
    while (step_backward()) context_.checkpoint();
    log_slack_ = kLogSlack;
  }

  // Drops, worst first, every block that fails when its turn comes.
  bool step_backward() {
    std::vector<Block*> failing;
    for (Block& block : blocks_) {
      if (fails(block)) failing.push_back(&block);
    }
    std::stable_sort(failing.begin(), failing.end(),
                     [](const Block* a, const Block* b) { return a->log_p > b->log_p; });
    for (Block* block : failing) {
      if (fails(*block)) toggle(*block);
    }
    return !failing.empty();
  }

  void assess(Block& block) {
    block.statistic = block_statistic(system_, block, scratch_);
    block.log_p = chi_square_log_tail(block.statistic, static_cast<double>(block.size));
  }

 private:
  bool fails(Block& block) {
    if (!block.in || block.fixed || needed_by_[&block - blocks_.data()] > 0) return false;
    assess(block);
    return block.only_helps || block.log_p > block.log_level + log_slack_;
  }

  void toggle(Block& block) {
    system_.sweep({block.first, block.first + block.size}, context_);
    block.in = !block.in;
    columns_ = block.in ? columns_ + block.size : columns_ - block.size;
    for (const int needed : block.needs) needed_by_[needed] += block.in ? 1 : -1;
  }

  Triangle& system_;
  std::vector<Block>& blocks_;
  const Context& context_;
  std::vector<int> needed_by_;
  std::vector<double> scratch_;
  std::size_t columns_ = 0;
  double log_slack_ = kLogSlack;
};

}  // namespace

std::vector<double> select_blocks(Triangle& system, std::vector<Block>& blocks,
                                  const SelectionOptions& options, const Context& context) {
  constexpr int kMostPasses = 4;
  Selection selection(system, blocks, context);
  if (options.try_all_at_once && system.size() <= options.most_columns)
    selection.eliminate_from_all();
  bool dropped = true;
  for (int pass = 0; dropped && pass < kMostPasses; ++pass) {
    while (selection.step_forward(options.most_columns)) context.checkpoint();
    dropped = false;
    while (selection.step_backward()) dropped = true;
  }
  const std::size_t last = system.size() - 1;
  std::vector<double> coefficients(last);
  for (Block& block : blocks) {
    selection.assess(block);
    if (block.in)
      std::copy_n(system.row(last) + block.first, block.size, &coefficients[block.first]);
  }
  return coefficients;
}

}  // namespace causalmine
