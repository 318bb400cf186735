// The paper's fair data set: pairs that agree on every relevant item that is not exclusive.
#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "core/random/stream.h"
#include "core/rules/key_index.h"
#include "core/rules/search.h"

namespace causalmine {

// Selects the bits of a row's signature that a cohort matches on.
using ControlMask = std::vector<Word>;

// Some of the sets of rows that agree under a control mask.
struct Partition {
  // Set only for the seeds, so that the other rows cost nothing.
  std::unique_ptr<std::uint32_t[]> of_row;
  std::vector<Arm> totals;
  // What the rows of each stratum share, which does not depend on the seeds.
  KeyIndex<> keys;
};

// A stratum that holds both arms.
struct MatchedStratum {
  std::uint64_t key;
  TwoByTwo table;
};

// A rule's rows, as far as they count.
struct Arms {
  Bits exposed, unexposed;
  bool fewer_exposed;

  // Every pair has a row from here.
  const Bits& smaller() const { return fewer_exposed ? exposed : unexposed; }
};

class FairData {
 public:
  FairData(const Items& items, int outcome, double z, const Context& context);

  // The controls of the exposed rows of a rule on `variables`. `listed` receives every decision.
  ControlMask choose_controls(const std::vector<int>& variables, const Bits& exposed, Simd simd,
                              std::vector<Control>* listed = nullptr) const;
  std::vector<int> variables_in(const ControlMask& mask) const;

  Arms split(Bits exposed, const Bits& compared) const;
  // The strata of the `compared` rows that hold one of the `seeds`.
  Partition partition(const ControlMask& mask, const Bits& seeds, const Bits& compared,
                      const Context& context) const;
  // The smaller arm must be among the seeds.
  std::vector<MatchedStratum> tabulate(const Partition& partition, const Arms& arms) const;
  std::uint64_t key_of(const ControlMask& mask, std::size_t row) const;

 private:
  // A relevant item in one bit, or all values of a variable that the user forces in sixteen.
  struct Field {
    Item item;
    int number;  // Among the items; -1 for a whole variable.
    double total;
    std::size_t word;
    int shift;

    Word bits() const { return Word{number < 0 ? 0xffffU : 1U} << shift; }
  };
  void write_field(const Field& field);
  void sketch_rows(const ControlMask& mask, std::size_t first, std::size_t size, Word* sketches,
                   Simd simd) const;

  const Items* items_;
  int outcome_;
  std::vector<Field> fields_;                  // Whole variables first.
  std::vector<int> relevant_;                  // The numbers of the other fields.
  std::vector<std::vector<Word>> signatures_;  // By word, then by row.
  std::vector<Word> salts_;
};

// As many pairs as the smaller arm has rows, drawn at random and blind to the outcome.
Pairs draw_pairs(const TwoByTwo& stratum, Stream& stream);

}  // namespace causalmine
