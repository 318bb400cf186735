// The default test of conditional independence: each pair has its own variance, and a discrete
// conditioning variable is taken in the reading that the data support.
#pragma once

#include <vector>

#include "core/copula/association.h"
#include "core/copula/model.h"
#include "core/graph/independence_test.h"

namespace causalmine {

// The slots by which two nodes are tested.
struct TestedSlots {
  Span x, y;
  // Neither is linear in its causes, so the curves of the given nodes must be given too.
  bool curved = false;
};

TestedSlots tested_slots(const CopulaNode& x, const CopulaNode& y, bool conditioned);

class CalibratedTest : public IndependenceTest {
 public:
  // `model` must outlive the test, and its readings may change between calls.
  CalibratedTest(const CopulaModel& model, const Context& context)
      : model_(&model), scratch_(context.threads(), {{model.table, context.simd()}, {}, {}, {}}) {}

  int nodes() const override { return static_cast<int>(model_->nodes.size()); }
  TestResult test(int x, int y, const Nodes& given, int slot) override;
  TestResult test_slots(const TestedSlots& pair, const Nodes& given, int slot);

 private:
  struct Scratch {
    Associator associator;
    std::vector<Span> given;
    std::vector<std::size_t> undecided;
    std::vector<double> z_values;
  };

  void read_given(const Nodes& given, Scratch& scratch) const;

  const CopulaModel* model_;
  std::vector<Scratch> scratch_;
};

}  // namespace causalmine
