// The paper's fair data set: pairs that agree on every relevant item that is not exclusive.
#pragma once

#include <cstddef>
#include <vector>

#include "core/random/stream.h"
#include "core/rules/search.h"

namespace causalmine {

// Selects the bits of a row's signature that a cohort matches on.
using ControlMask = std::vector<Word>;

// The rows that agree under a control mask, numbered in the order of their first rows.
struct Partition {
  std::vector<std::uint32_t> of_row;
  std::vector<Arm> totals;
};

// The strata that hold both arms, in order.
struct MatchedStrata {
  std::vector<std::uint32_t> numbers;
  std::vector<TwoByTwo> tables;
};

class FairData {
 public:
  FairData(const Items& items, int outcome, double z, const Context& context);

  // The controls of the exposed rows of a rule on `variables`. `listed` receives every decision.
  ControlMask choose_controls(const std::vector<int>& variables, const Bits& exposed, Simd simd,
                              std::vector<Control>* listed = nullptr) const;
  std::vector<int> variables_in(const ControlMask& mask) const;

  // Rows outside `compared`, if it is given, count for nothing.
  Partition partition(const ControlMask& mask, const Context& context,
                      const Bits* compared = nullptr) const;
  MatchedStrata tabulate(const Partition& partition, const Bits& exposed) const;

 private:
  // A relevant item in one bit, or all values of a variable that the user forces in sixteen.
  struct Field {
    Item item;
    int number;  // Among the items; -1 for a whole variable.
    std::size_t word;
    int shift;

    Word bits() const { return Word{number < 0 ? 0xffffU : 1U} << shift; }
  };
  void write_field(const Field& field);

  const Items* items_;
  int outcome_;
  std::vector<Field> fields_;
  std::vector<std::vector<Word>> signatures_;  // By word, then by row.
};

// As many pairs as the smaller arm has rows, drawn at random and blind to the outcome.
Pairs draw_pairs(const TwoByTwo& stratum, Stream& stream);

}  // namespace causalmine
