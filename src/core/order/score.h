// The penalised Gaussian likelihood of a node given its parents, where a node is a block of
// columns. The penalty depends on the skeleton alone, so equivalent DAGs score the same.
#pragma once

#include <cstddef>
#include <utility>
#include <vector>

#include "core/graph/independence_test.h"
#include "core/linalg/cross_product.h"
#include "core/runtime/aligned_vector.h"

namespace causalmine {

struct ScoreModel {
  double rows = 0;
  // Per node, its columns. They follow each other without gaps.
  std::vector<Span> blocks;
  // Positive definite, with rows `stride` apart and padded with zeros for packs.
  AlignedVector<double> correlations;
  std::size_t stride = 0;
  // nodes x nodes and symmetric: what an edge must add to twice the log likelihood.
  std::vector<double> penalties;

  int nodes() const { return static_cast<int>(blocks.size()); }
  const double* row(std::size_t column) const { return &correlations[column * stride]; }
  double penalty(int a, int b) const { return penalties[a * blocks.size() + b]; }
};

struct ScoredParents {
  double score = 0;
  Nodes parents;
};

// Scratch space for one thread.
class alignas(64) Scorer {
 public:
  Scorer(const ScoreModel& model, Simd simd) : model_(&model), simd_(simd) {}

  // The nodes that would raise the score as one more parent, best first.
  const Nodes& rank_additions(int child, const Nodes& parents);

  // Drops the least useful parent while that raises the score. The first `required` stay.
  ScoredParents shrink(int child, const Nodes& parents, std::size_t required);

 private:
  void project_on(const Nodes& parents);
  void append_projections(Span block);
  double block_gain(Span block, std::size_t parent_rows);
  // Of square_, on the positions in `first` and then `second`.
  double log_determinant(Span first, Span second);
  void sweep(std::size_t pivot);

  const ScoreModel* model_;
  Simd simd_;
  // Row k of the projections holds every column's covariance with the k-th orthonormal
  // combination of the projected nodes' columns. The next call usually shares most of them.
  Nodes projected_;
  std::size_t projection_count_ = 0;
  AlignedVector<double> projections_;
  // Row k: the variance that every column keeps after k projections.
  AlignedVector<double> variances_;
  std::vector<std::size_t> columns_;
  std::vector<Span> places_;
  std::vector<double> square_;
  std::vector<double> factor_;
  std::vector<std::pair<double, int>> gains_;
  Nodes ranked_;
};

}  // namespace causalmine
