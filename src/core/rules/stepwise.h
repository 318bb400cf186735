// Forward and backward selection of blocks of columns, on a quadratic log-likelihood.
#pragma once

#include <cstddef>
#include <vector>

#include "core/linalg/triangle.h"
#include "core/runtime/context.h"

namespace causalmine {

struct Block {
  std::size_t first = 0, size = 0;
  bool in = false;
  bool fixed = false;       // It neither enters nor leaves.
  bool only_helps = false;  // It stays only while a block that needs it is in.
  double log_level = 0;     // It enters below this p-value, and leaves above twice that.
  std::vector<int> needs;   // Blocks that must be in while it is.
  double statistic = 0;     // Chi-square, given the other blocks that are in.
  double log_p = 0;
};

struct SelectionOptions {
  std::size_t most_columns = 0;  // No block enters that would take the columns past this.
  // Also find blocks that matter only beside each other, as do two alike with opposite effects.
  bool try_all_at_once = false;
};

// `system` holds the information matrix A, and in one more row the vector b, so that the columns S
// that are in have the coefficients solve(A[S, S], b[S]). Returns those, with 0 for the rest.
std::vector<double> select_blocks(Triangle& system, std::vector<Block>& blocks,
                                  const SelectionOptions& options, const Context& context);

}  // namespace causalmine
