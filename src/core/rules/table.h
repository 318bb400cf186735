// The data as the rule search sees it: distinct rows with their counts, in a canonical order.
// Shuffling, repeating or weighting the input rows gives the same table, bit for bit.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/runtime/context.h"

namespace causalmine {

// A column of levels from 1, with 0 for missing, in one byte each or else in two.
struct Codes {
  const void* data = nullptr;
  bool wide = false;

  template <class Visit>
  void visit(const Visit& visit) const {
    if (wide) {
      visit(static_cast<const std::uint16_t*>(data));
    } else {
      visit(static_cast<const std::uint8_t*>(data));
    }
  }
};

inline bool needs_wide_codes(std::size_t levels) { return levels > 255; }

// How the user lets a variable serve as a control.
enum class ControlUse { never, if_needed, always, exactly };

struct Variable {
  std::vector<int> item_of_level;  // Level 0 has the item -1.
  int items = 0;
  bool numeric = false;  // Neighbouring levels are alike.
  bool exposure = true;
  ControlUse control = ControlUse::if_needed;
  int tier = 0;  // 0 where the user gave none.

  int levels() const { return static_cast<int>(item_of_level.size()) - 1; }
  bool forced() const { return control >= ControlUse::always; }
  // `limit` is the exposure's tier.
  bool may_control(int limit) const {
    return control != ControlUse::never && (limit == 0 || tier <= limit);
  }
};

struct Input {
  std::size_t rows = 0;
  std::vector<Variable> variables;
  std::vector<Codes> columns;
  const std::uint8_t* outcome = nullptr;  // Classes from 1, none missing.
  int classes = 0;
  const double* weights = nullptr;  // Positive whole numbers, or null.
};

// Counts are doubles, which hold whole numbers exactly up to 2^53.
struct Table {
  // If `row_of_input` is given, it receives the table row of each input row.
  Table(const Input& input, const Context& context,
        std::vector<std::uint32_t>* row_of_input = nullptr);

  std::size_t rows = 0;  // Sorted by class, then by weight.
  int classes = 0;
  std::vector<Variable> variables;
  std::vector<std::uint8_t> outcome;  // Classes from 0.
  std::vector<double> weight;
  std::vector<double> class_total;
  double total = 0;
  std::vector<std::vector<double>> level_total;
  // The first variable that splits the rows exactly as this one does; often itself.
  std::vector<int> twin;

  Codes codes(int variable) const {
    return {columns_[variable].data(), needs_wide_codes(variables[variable].levels())};
  }
  int size() const { return static_cast<int>(variables.size()); }
  bool has_missing(int variable) const { return level_total[variable][0] > 0; }
  bool twin_among(int variable, const std::vector<int>& others) const {
    return std::any_of(others.begin(), others.end(),
                       [&](int other) { return twin[other] == twin[variable]; });
  }
  // Whether the variable determines the outcome wherever it is observed.
  bool fixes_outcome(int variable) const;

 private:
  void gather(const Input& input, const std::vector<std::uint32_t>& source, const Context& context);

  std::vector<std::vector<std::uint16_t>> columns_;
};

// Variables that determine the outcome: copies of it under other names, and finer ones.
struct Leaks {
  std::vector<int> copies, determinants;
};

// A copy would leave no other rule testable, so it becomes neither an exposure nor a control.
Leaks set_aside_copies(Table& table);

// The earliest tier among the variables, or 0.
int earliest_tier(const Table& table, const std::vector<int>& variables);

}  // namespace causalmine
