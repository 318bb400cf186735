// The terms of the outcome model: a variable's main effect, or the product of some items.
#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "core/rules/bits.h"
#include "core/rules/table.h"

namespace causalmine {

// A row's residual and its variance, both times its weight; or the sum over some rows.
struct Residual {
  double sum = 0, variance = 0;

  Residual operator+(const Residual& other) const {
    return {sum + other.sum, variance + other.variance};
  }
  Residual operator-(const Residual& other) const {
    return {sum - other.sum, variance - other.variance};
  }
};

// By row, and padded with zeros to whole words.
struct Residuals {
  std::vector<float> sum, variance;
};

struct Term {
  // A value in one of the term's columns. It is absent if it is 0.
  struct Entry {
    int column = 0;
    float value = 0;
  };

  std::vector<int> variables;
  // The design row of each level. The commonest level has none, which keeps the design sparse.
  std::vector<std::array<Entry, 2>> basis;
  int columns = 0;
  bool spline = false;  // Some levels have two entries.
  Bits rows;            // Of a product, whose level is 1 there and 0 elsewhere.

  std::vector<double> coefficients;

  bool is_product() const { return !rows.empty(); }

  // Adds `factor` times the term's effect to score[row], for rows that start at a whole word.
  void add_effect(const Table& table, std::size_t begin, std::size_t end, float factor,
                  float* score) const;
  // The residuals summed over each column.
  std::vector<Residual> sum_columns(const Table& table, const Residuals& residuals) const;
};

// A piecewise-linear curve for a numeric variable, as flexible as `events` allow; else a column
// for each level that is not very rare.
Term main_term(const Table& table, int variable, double events);

Term product_term(std::vector<int> variables, Bits rows);

}  // namespace causalmine
