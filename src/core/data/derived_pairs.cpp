// One column as a function of another. Nearly every pair is refuted within a few rows.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>

#include "core/data/bundles.h"
#include "core/data/derived.h"

namespace causalmine::data {
namespace {

// The levels of one column that occur with a level of another.
struct Range {
  int low = 0, high = 0;
  double weight = 0;

  bool is_empty() const { return low == 0; }
  // True if it has just come to hold two levels.
  bool add(int level, double of_row) {
    const bool was_single = low == high;
    low = is_empty() ? level : std::min(low, level);
    high = std::max(high, level);
    weight += of_row;
    return was_single && low != high;
  }
};

class PairSearch {
 public:
  PairSearch(const Dataset& data, double log_level) : data_(data), log_level_(log_level) {
    for (const Column& column : data.columns) is_binned_.push_back(!column.keeps_values());
  }

  // Of two columns that determine each other, the later is the copy.
  std::optional<Tie> tie(int first, int second, std::vector<Range>& scratch) const {
    if (is_binned_[first] && is_binned_[second] && !keep_order(first, second)) return std::nullopt;
    const auto forward = derive(first, second, scratch);
    const auto backward = derive(second, first, scratch);
    if (forward && backward) return Tie{Derivation::copy, {second, first}};
    if (forward) return Tie{*forward, {second, first}};
    if (backward) return Tie{*backward, {first, second}};
    return std::nullopt;
  }

  bool follows_up(int question, int on) const {
    const Column& source = data_.columns[on];
    if (!data_.columns[question].has_missing()) return false;
    const Codes answers = data_.codes(question);
    const Codes levels = data_.codes(on);
    int bin = -1;
    double answered = 0;
    for (std::size_t row = 0; row < data_.rows; ++row) {
      if (answers[row] == 0 || levels[row] == 0) continue;
      if (bin >= 0 && source.bin_of_level[levels[row]] != bin) return false;
      bin = source.bin_of_level[levels[row]];
      answered += data_.weight[row];
    }
    double in_bin = 0;
    for (int level = 1; level <= source.levels(); ++level) {
      if (source.bin_of_level[level] == bin) in_bin += source.total[level];
    }
    return bin >= 0 && (answered - 1) * std::log(in_bin / source.observed()) < log_level_;
  }

 private:
  bool keep_order(int first, int second) const {
    const Codes a = data_.codes(first);
    const Codes b = data_.codes(second);
    bool rises = false;
    bool falls = false;
    for (std::size_t row = 1; row < data_.rows && !(rises && falls); ++row) {
      if (std::min({a[row], a[row - 1], b[row], b[row - 1]}) == 0) continue;
      const int change = (a[row] - a[row - 1]) * std::clamp(b[row] - b[row - 1], -1, 1);
      rises = rises || change > 0;
      falls = falls || change < 0;
    }
    return !(rises && falls);
  }

  // A level of `source` that is an interval may hold an edge between two bands.
  std::optional<Derivation> derive(int source, int derived, std::vector<Range>& image) const {
    const Column& from = data_.columns[source];
    const Column& to = data_.columns[derived];
    const Codes a = from.codes.view();
    const Codes b = to.codes.view();
    image.assign(from.levels() + 1, {});
    int straddled = 0;
    for (std::size_t row = 0; row < data_.rows; ++row) {
      if (a[row] == 0 || b[row] == 0 || !image[a[row]].add(b[row], data_.weight[row])) continue;
      if (from.holds_one_value(a[row]) || ++straddled >= to.levels()) return std::nullopt;
    }
    std::vector<Range> origin(to.levels() + 1);
    for (std::size_t row = 0; row < data_.rows; ++row) {
      if (a[row] != 0 && b[row] != 0) origin[b[row]].add(a[row], data_.weight[row]);
    }
    if (log_chance(image, origin, to.is_ordered()) >= log_level_) return std::nullopt;
    if (from.is_ordered() && are_bands(origin, to.is_ordered())) return Derivation::bands;
    if (straddled > 0) return std::nullopt;
    const auto is_single = [](const Range& range) {
      return !range.is_empty() && range.low == range.high;
    };
    const bool marks = to.levels() == 2 && std::any_of(origin.begin(), origin.end(), is_single);
    return marks ? Derivation::indicator : Derivation::grouping;
  }

  // That a level's further rows fall where its first ones did.
  static double log_chance(const std::vector<Range>& image, const std::vector<Range>& origin,
                           bool ordered) {
    std::vector<double> below{0};
    for (const Range& range : origin) below.push_back(below.back() + range.weight);
    double sum = 0;
    for (const auto& [low, high, weight] : image) {
      if (low == 0) continue;
      const double covered = ordered || low == high ? below[high + 1] - below[low]
                                                    : origin[low].weight + origin[high].weight;
      sum += std::max(0.0, weight - (low == high ? 1 : 2)) * std::log(covered / below.back());
    }
    return sum;
  }

  static bool are_bands(std::vector<Range> origin, bool ordered) {
    origin.erase(std::remove_if(origin.begin(), origin.end(),
                                [](const Range& range) { return range.is_empty(); }),
                 origin.end());
    const auto before = [](const Range& a, const Range& b) {
      return a.low + a.high < b.low + b.high;
    };
    if (!ordered) std::sort(origin.begin(), origin.end(), before);
    if (before(origin.back(), origin.front())) std::reverse(origin.begin(), origin.end());
    const auto overlap = [](const Range& a, const Range& b) { return a.high > b.low; };
    return std::adjacent_find(origin.begin(), origin.end(), overlap) == origin.end();
  }

  const Dataset& data_;
  double log_level_;
  std::vector<char> is_binned_;
};

}  // namespace

void find_pair_ties(const Dataset& data, double log_level, std::vector<Tie>& ties,
                    const Context& context) {
  const PairSearch search(data, log_level);
  std::vector<std::vector<Tie>> found(data.size());
  const auto varies = [&](int column) { return data.columns[column].levels() > 1; };
  sized_for(data.rows * data.size(), context).parallel_for(data.size(), [&](std::size_t task, int) {
    const int second = static_cast<int>(task);
    std::vector<Range> scratch;
    for (int first = 0; first < data.size(); ++first) {
      context.checkpoint();
      if (first == second || !varies(first)) continue;
      if (search.follows_up(second, first))
        found[task].push_back({Derivation::follow_up, {second, first}});
      if (first > second || !varies(second)) continue;
      if (auto tie = search.tie(first, second, scratch)) found[task].push_back(std::move(*tie));
    }
    context.advance();
  });
  for (const std::vector<Tie>& some : found) ties.insert(ties.end(), some.begin(), some.end());
}

}  // namespace causalmine::data
