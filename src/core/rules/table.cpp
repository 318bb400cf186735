#include "core/rules/table.h"

#include <algorithm>
#include <map>
#include <type_traits>

#include "core/algorithms/key_index.h"
#include "core/algorithms/radix_sort.h"
#include "core/random/stream.h"
#include "core/runtime/pack.h"

namespace causalmine {
namespace {

constexpr std::size_t kBlockRows = 2048;
constexpr std::size_t kLookAhead = 64;

// The sum of a random 128-bit number for each cell. Among 2^31 rows, two distinct ones share a
// fingerprint with a chance below 10^-20.
struct Fingerprint {
  std::uint64_t high = 0, low = 0;
  bool operator!=(const Fingerprint& other) const {
    return ((high ^ other.high) | (low ^ other.low)) != 0;
  }
  explicit operator std::uint64_t() const { return low; }
};

std::vector<Fingerprint> random_numbers(std::size_t column, int levels) {
  Stream stream(0, {column});
  std::vector<Fingerprint> numbers(levels + 1);
  for (Fingerprint& number : numbers) number = {stream.bits(), stream.bits()};
  return numbers;
}

std::vector<Fingerprint> fingerprint_rows(const Input& input, const Context& context) {
  std::vector<Codes> columns{{input.outcome, false}};
  std::vector<std::vector<Fingerprint>> numbers{random_numbers(0, input.classes)};
  for (std::size_t v = 0; v < input.columns.size(); ++v) {
    columns.push_back(input.columns[v]);
    numbers.push_back(random_numbers(v + 1, input.variables[v].levels()));
  }
  std::vector<Fingerprint> prints(input.rows);
  context.parallel_for((input.rows + kBlockRows - 1) / kBlockRows, [&](std::size_t block, int) {
    using Pair = Pack<std::uint64_t, 16>;
    const std::size_t end = std::min(input.rows, (block + 1) * kBlockRows);
    Fingerprint* sums = prints.data();
    for (std::size_t column = 0; column < columns.size(); ++column) {
      const Fingerprint* number = numbers[column].data();
      columns[column].visit([=](const auto* codes) {
        for (std::size_t row = block * kBlockRows; row < end; ++row) {
          (Pair::load(&sums[row].high) + Pair::load(&number[codes[row]].high))
              .store(&sums[row].high);
        }
      });
    }
  });
  return prints;
}

struct Distinct {
  // Weights stay below 2^53.
  static constexpr int kWeightBits = 54;

  std::uint64_t hash = 0;
  std::uint64_t class_and_weight = 0;
  std::uint32_t source = 0, id = 0;

  std::uint8_t outcome() const { return class_and_weight >> kWeightBits; }
  double weight() const {
    return static_cast<double>(class_and_weight % (std::uint64_t{1} << kWeightBits));
  }
};

std::vector<Distinct> distinct_rows(const Input& input, std::vector<std::uint32_t>* id_of_input,
                                    const Context& context) {
  using Index = KeyIndex<Fingerprint>;
  const std::vector<Fingerprint> prints = fingerprint_rows(input, context);
  Index index(input.rows);
  std::vector<Distinct> distinct;
  distinct.reserve(input.rows);
  std::uint32_t numbers[Index::kBatch];
  for (std::size_t first = 0; first < input.rows; first += Index::kBatch) {
    context.checkpoint();
    const std::size_t end = std::min(input.rows, first + Index::kBatch);
    index.insert_all(&prints[first], end - first, numbers);
    distinct.resize(index.size());
    for (auto row = static_cast<std::uint32_t>(first); row < end; ++row) {
      const std::uint32_t id = numbers[row - first] - 1;
      const auto weight = static_cast<std::int64_t>(input.weights ? input.weights[row] : 1);
      const std::uint64_t outcome = input.outcome[row] - 1;
      distinct[id] = {prints[row].high,
                      (distinct[id].class_and_weight + weight) | outcome << Distinct::kWeightBits,
                      row, id};
      if (id_of_input != nullptr) id_of_input->push_back(id);
    }
  }
  return distinct;
}

// Adds up the weight of each level. Returns a hash of how the levels split the rows, which their
// names do not enter.
template <class Code>
std::uint64_t sum_levels(const Code* levels, const std::vector<double>& weights,
                         std::vector<double>& totals) {
  // Several copies, so that rows of one level do not wait for each other.
  constexpr std::size_t kCopies = 4;
  struct Sum {
    std::uint64_t hash = 0;
    double weight = 0;
  };
  std::vector<Sum> sums(totals.size() * kCopies);
  for (std::size_t row = 0; row < weights.size(); ++row) {
    Sum& sum = sums[levels[row] * kCopies + row % kCopies];
    sum.hash += mix_bits(row + 1);
    sum.weight += weights[row];
  }
  std::uint64_t partition = 0;
  for (std::size_t level = 0; level < totals.size(); ++level) {
    std::uint64_t hash = 0;
    for (std::size_t copy = level * kCopies; copy < (level + 1) * kCopies; ++copy) {
      hash += sums[copy].hash;
      totals[level] += sums[copy].weight;
    }
    if (level > 0) partition += mix_bits(hash);
  }
  return partition;
}

// By class, weight and hash.
void sort_canonically(std::vector<Distinct>& rows, const Context& context) {
  radix_sort(
      rows, [](const Distinct& row) { return static_cast<std::uint32_t>(row.hash >> 32); },
      context);
  // Few rows share the high half of their hash, so this moves few.
  context.for_each_index(rows.size(), [&](std::size_t at) {
    for (; at > 0 && rows[at].hash < rows[at - 1].hash; --at) std::swap(rows[at], rows[at - 1]);
  });
  radix_sort(
      rows, [](const Distinct& row) { return row.class_and_weight; }, context);
}

}  // namespace

Table::Table(const Input& input, const Context& context, std::vector<std::uint32_t>* row_of_input)
    : classes(input.classes), variables(input.variables), class_total(input.classes) {
  context.begin_phase("Reading the rows", variables.size());
  std::vector<std::uint32_t> source;
  {
    std::vector<Distinct> distinct = distinct_rows(input, row_of_input, context);
    sort_canonically(distinct, context);
    rows = distinct.size();
    source.reserve(rows);
    outcome.reserve(rows);
    weight.reserve(rows);
    for (const Distinct& row : distinct) {
      source.push_back(row.source);
      outcome.push_back(row.outcome());
      weight.push_back(row.weight());
      class_total[row.outcome()] += row.weight();
      total += row.weight();
    }
    if (row_of_input != nullptr) {
      std::vector<std::uint32_t> row_of_id(rows);
      for (std::uint32_t row = 0; row < rows; ++row) row_of_id[distinct[row].id] = row;
      for (std::uint32_t& id : *row_of_input) id = row_of_id[id];
    }
  }
  gather(input, source, context);
}

void Table::gather(const Input& input, const std::vector<std::uint32_t>& source,
                   const Context& context) {
  columns_.resize(variables.size());
  level_total.resize(variables.size());
  std::vector<std::uint64_t> partition(variables.size());
  context.parallel_for(variables.size(), [&](std::size_t v, int) {
    input.columns[v].visit([&](const auto* from) {
      using Code = std::remove_const_t<std::remove_pointer_t<decltype(from)>>;
      columns_[v].resize((rows * sizeof(Code) + 1) / 2);
      auto* to = reinterpret_cast<Code*>(columns_[v].data());
      const std::size_t count = rows;
      const std::uint32_t* origin = source.data();
      for (std::size_t row = 0; row < count; ++row) {
        __builtin_prefetch(from + origin[std::min(row + kLookAhead, count - 1)]);
        to[row] = from[origin[row]];
      }

      level_total[v].resize(variables[v].levels() + 1);
      partition[v] = sum_levels(to, weight, level_total[v]);
    });
    context.advance();
  });
  std::map<std::uint64_t, int> first;
  for (int v = 0; v < size(); ++v) twin.push_back(first.emplace(partition[v], v).first->second);
}

bool Table::fixes_outcome(int variable) const {
  std::vector<int> class_of_level(variables[variable].levels() + 1, -1);
  bool fixes = true;
  codes(variable).visit([&](const auto* levels) {
    for (std::size_t row = 0; fixes && row < rows; ++row) {
      int& known = class_of_level[levels[row]];
      if (known < 0) known = outcome[row];
      fixes = levels[row] == 0 || known == outcome[row];
    }
  });
  // A column that is observed in one class only says nothing within its levels.
  const auto differs = [&](int known) { return known != class_of_level[1]; };
  return fixes && std::any_of(class_of_level.begin() + 1, class_of_level.end(), differs);
}

Leaks set_aside_copies(Table& table) {
  // Levels with fewer rows than this are pure by chance.
  constexpr double kLeastRowsPerLevel = 5;
  Leaks leaks;
  for (int v = 0; v < table.size() && table.size() > 1; ++v) {
    Variable& variable = table.variables[v];
    const double observed = table.total - table.level_total[v][0];
    if (observed < kLeastRowsPerLevel * variable.levels() || !table.fixes_outcome(v)) continue;
    if (variable.levels() == table.classes) {
      variable.exposure = false;
      variable.control = ControlUse::never;
      leaks.copies.push_back(v);
    } else if (variable.control != ControlUse::never) {
      leaks.determinants.push_back(v);
    }
  }
  return leaks;
}

int earliest_tier(const Table& table, const std::vector<int>& variables) {
  int earliest = 0;
  for (const int variable : variables) {
    const int tier = table.variables[variable].tier;
    if (tier != 0 && (earliest == 0 || tier < earliest)) earliest = tier;
  }
  return earliest;
}

}  // namespace causalmine
