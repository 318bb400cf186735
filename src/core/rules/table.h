// The data as the rule search sees it: distinct rows with their counts, in a canonical order.
// Shuffling, repeating or weighting the input rows gives the same table, bit for bit.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/data/dataset.h"

namespace causalmine {

// How the user lets a variable serve as a control.
enum class ControlUse : std::uint8_t { never, if_needed, always };

// What the user says of a column.
struct Variable {
  bool exposure = true;
  ControlUse control = ControlUse::if_needed;
  int tier = 0;  // 0 where the user gave none.

  bool forced() const { return control == ControlUse::always; }
  // `limit` is the exposure's tier.
  bool may_control(int limit) const {
    return control != ControlUse::never && (limit == 0 || tier <= limit);
  }
};

struct Input {
  data::CodedColumns columns;
  std::vector<Variable> variables;
  const std::uint8_t* outcome = nullptr;  // Classes from 1, none missing.
  int classes = 0;
  const double* weights = nullptr;  // Positive whole numbers, or null.
};

// Rows are sorted by class, then by weight. Counts are doubles, which hold whole numbers exactly up
// to 2^53.
struct Table : data::Dataset {
  // If `row_of_input` is given, it receives the table row of each input row.
  Table(const Input& input, const Context& context,
        std::vector<std::uint32_t>* row_of_input = nullptr);

  int classes = 0;
  std::vector<Variable> variables;
  std::vector<std::uint8_t> outcome;  // Classes from 0.
  std::vector<double> class_total;
  // For each column, by level and then by class.
  std::vector<std::vector<double>> counts;

 private:
  std::vector<double> count_classes(int column) const;
};

// The earliest tier among the variables, or 0.
int earliest_tier(const Table& table, const std::vector<int>& variables);

}  // namespace causalmine
