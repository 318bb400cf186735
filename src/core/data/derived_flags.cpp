// Flags that exclude or imply each other. A flag is set at its second level.
#include <algorithm>
#include <cmath>
#include <cstdint>

#include "core/data/bundles.h"
#include "core/data/derived.h"

namespace causalmine::data {
namespace {

using Words = std::vector<std::uint64_t>;

struct Flag {
  int column = 0;
  Words set, unset;
  double share = 0;  // Of the rows on which it is observed.
  double observed = 0;
};

void insert(Words& words, std::size_t at) { words[at / 64] |= std::uint64_t{1} << (at % 64); }
bool has(const Words& words, std::size_t at) { return ((words[at / 64] >> (at % 64)) & 1) != 0; }

bool meet(const Words& a, const Words& b) {
  for (std::size_t word = 0; word < a.size(); ++word) {
    if ((a[word] & b[word]) != 0) return true;
  }
  return false;
}

// The first rows refute nearly every pair, so the others are not turned into bits.
constexpr std::size_t kRowsAsBits = 1 << 14;

Flag read_flag(const Dataset& data, int column) {
  const std::size_t rows = std::min(data.rows, kRowsAsBits);
  const Column& source = data.columns[column];
  Flag flag{column, Words((rows + 63) / 64), Words((rows + 63) / 64),
            source.total[2] / source.observed(), source.observed() / data.total};
  const auto* levels = static_cast<const std::uint8_t*>(source.codes.view().data);
  for (std::size_t word = 0; word < flag.set.size(); ++word) {
    std::uint64_t set = 0;
    std::uint64_t unset = 0;
    for (std::size_t row = std::min(rows, word * 64 + 64); row-- > word * 64;) {
      set = 2 * set + (levels[row] >> 1);
      unset = 2 * unset + (levels[row] & 1);
    }
    flag.set[word] = set;
    flag.unset[word] = unset;
  }
  return flag;
}

class FlagSearch {
 public:
  FlagSearch(const Dataset& data, double log_level, const std::vector<Tie>& ties)
      : data_(data), log_level_(log_level) {
    std::vector<bool> derived(data.size());
    for (const Tie& tie : ties)
      derived[tie.columns[0]] = derived[tie.columns[0]] || tie.kind <= Derivation::follow_up;
    for (int column = 0; column < data.size(); ++column) {
      if (data.columns[column].levels() == 2 && !derived[column])
        flags_.push_back(read_flag(data, column));
    }
  }

  void find_implications(std::vector<Tie>& ties, const Context& context) {
    excludes_.assign(flags_.size(), Words((flags_.size() + 63) / 64));
    for (std::size_t i = 0; i < flags_.size(); ++i) {
      for (std::size_t j = 0; j < flags_.size(); ++j) {
        context.checkpoint();
        const Flag& a = flags_[i];
        const Flag& b = flags_[j];
        if (i == j) continue;
        if (j < i && never(a, b, 2)) {
          insert(excludes_[i], j);
          insert(excludes_[j], i);
        }
        if (-expected(a, b) * (1 - b.share) / b.share < log_level_ && never(a, b, 1)) {
          ties.push_back({Derivation::implies, {a.column, b.column}});
        }
      }
    }
  }

  // Rare flags of two factors exclude each other by chance, so each set grows by the flag that
  // leaves it the most room.
  void find_dummies(std::vector<Tie>& ties, const Context& context) const {
    std::vector<bool> tried(flags_.size());
    Words free(excludes_.empty() ? 0 : excludes_[0].size(), ~std::uint64_t{0});
    for (std::size_t seed = 0; seed < flags_.size(); ++seed) {
      if (tried[seed]) continue;
      std::vector<std::size_t> members;
      Words open = free;
      double evidence = 0;
      for (std::size_t next = seed; next < flags_.size(); next = roomiest(open)) {
        context.checkpoint();
        for (const std::size_t member : members) evidence += expected(flags_[member], flags_[next]);
        members.push_back(next);
        tried[next] = true;
        for (std::size_t word = 0; word < open.size(); ++word) open[word] &= excludes_[next][word];
      }
      const double choices = (static_cast<double>(members.size()) - 2) * std::log(flags_.size());
      if (members.size() < 2 || choices - evidence >= log_level_) continue;
      std::sort(members.begin(), members.end());
      ties.push_back({Derivation::dummies, {}});
      for (const std::size_t member : members) {
        ties.back().columns.push_back(flags_[member].column);
        free[member / 64] &= ~(std::uint64_t{1} << (member % 64));
      }
    }
  }

 private:
  // The rows in which both would be set if they were independent. None is seen with the chance
  // exp(-expected).
  double expected(const Flag& a, const Flag& b) const {
    return data_.total * std::max(0.0, a.observed + b.observed - 1) * a.share * b.share;
  }

  // Whether `b` never has this level where `a` is set.
  bool never(const Flag& a, const Flag& b, int level) const {
    if (meet(a.set, level == 2 ? b.set : b.unset)) return false;
    const Codes first = data_.codes(a.column);
    const Codes second = data_.codes(b.column);
    for (std::size_t row = kRowsAsBits; row < data_.rows; ++row) {
      if (first[row] == 2 && second[row] == level) return false;
    }
    return true;
  }

  // The number of flags if none is open.
  std::size_t roomiest(const Words& open) const {
    std::size_t best = flags_.size();
    int most = -1;
    for (std::size_t flag = 0; flag < flags_.size(); ++flag) {
      if (!has(open, flag)) continue;
      int room = 0;
      for (std::size_t word = 0; word < open.size(); ++word)
        room += __builtin_popcountll(open[word] & excludes_[flag][word]);
      if (room > most) best = flag;
      most = std::max(most, room);
    }
    return best;
  }

  const Dataset& data_;
  double log_level_;
  std::vector<Flag> flags_;
  std::vector<Words> excludes_;
};

}  // namespace

void find_flag_ties(const Dataset& data, double log_level, std::vector<Tie>& ties,
                    const Context& context) {
  FlagSearch search(data, log_level, ties);
  search.find_implications(ties, context);
  search.find_dummies(ties, context);
}

}  // namespace causalmine::data
