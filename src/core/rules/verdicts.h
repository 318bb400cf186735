// From the stratified method's tests to its verdicts.
#pragma once

#include <vector>

#include "core/rules/search.h"

namespace causalmine {

struct Tested {
  Finding finding;
  // The rest is for combinations. The p-value of their weakest interaction:
  double synergy_p = 1;
  // For each item, whether it adds to the others, and what the others do without it.
  struct Part {
    Estimate gain, rest_alone;
  };
  std::vector<Part> parts;
  bool holds_every_case = false;
};

// The tests that a level holds. With two classes, a pattern's two candidates are one test.
double count_tests(const Level& level);

// The share of `alpha` that combinations of a length may spend, so that all lengths together find
// a rule in pure noise about as often as single items alone.
double share_of_alpha(int length);

// Sets the reasons in the search's levels, and moves the findings there.
void reach_verdicts(const Items& items, std::vector<Tested>& tested, double alpha, Search& search);

}  // namespace causalmine
