// Times the hot kernels of car() on one thread, each beside a bare loop that does no more than the
// loads or the arithmetic that the kernel cannot avoid. bench/rules-kernels.R builds and runs it.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <numeric>
#include <vector>

#include "core/random/stream.h"
#include "core/rules/contrasts.h"
#include "core/rules/fair_data.h"
#include "core/rules/tally.h"

namespace {

using namespace causalmine;

constexpr std::size_t kRows = 1 << 20;
constexpr int kColumns = 32;
constexpr int kLevels = 4;
volatile double sink = 0;

template <class Run>
double best_nanoseconds(const Run& run) {
  double best = 1e300;
  for (int repeat = 0; repeat < 3; ++repeat) {
    const auto start = std::chrono::steady_clock::now();
    sink = static_cast<double>(run());
    const std::chrono::duration<double, std::nano> spent = std::chrono::steady_clock::now() - start;
    best = std::min(best, spent.count());
  }
  return best;
}

// A run, and how many units of work it does.
template <class Run>
double per_unit(double units, const Run& run) {
  return best_nanoseconds(run) / units;
}

void show(const char* kernel, const char* unit, double ours, const char* limit, double bare) {
  std::printf("| %s | %.2f ns per %s | %s | %.2f ns | %.0f%% |\n", kernel, ours, unit, limit, bare,
              100 * bare / ours);
}

double bare_popcount(Simd simd) {
  constexpr int kRepeats = 100000;
  Bits a(256, 0x5555), b(256, 0x3333);
  return per_unit(256.0 * kRepeats, [&] {
    return dispatch(simd, [&](auto) CAUSALMINE_INLINE {
      std::int64_t count = 0;
      for (int repeat = 0; repeat < kRepeats; ++repeat)
        a[repeat % 256] ^= count += count_both(a, b);
      return count;
    });
  });
}

// Nanoseconds per byte, to add up an array of this size again and again.
double bare_stream(std::size_t bytes, Simd simd) {
  const std::vector<float> values(bytes / sizeof(float), 1);
  const std::size_t repeats = (std::size_t{1} << 28) / bytes;
  return per_unit(static_cast<double>(bytes * repeats), [&] {
    return dispatch(simd, [&](auto width) CAUSALMINE_INLINE {
      using Floats = Pack<float, width>;
      Floats sums[8];
      for (std::size_t repeat = 0; repeat < repeats; ++repeat) {
        for (std::size_t i = 0; i < values.size(); i += 8 * Floats::lanes) {
#pragma GCC unroll 8
          for (int k = 0; k < 8; ++k) sums[k] += Floats::load(&values[i + k * Floats::lanes]);
        }
      }
      for (int k = 1; k < 8; ++k) sums[0] += sums[k];
      return sums[0].sum();
    });
  });
}

// Nanoseconds per element, to move an array to places drawn at random.
template <class T>
double bare_scatter() {
  std::vector<std::uint32_t> places(kRows);
  std::iota(places.begin(), places.end(), 0);
  Stream(1, {}).shuffle(places.begin(), places.end());
  std::vector<T> from(kRows, 1), to(kRows);
  return per_unit(kRows, [&] {
    for (std::size_t row = 0; row < kRows; ++row) to[places[row]] = from[row];
    return to[kRows / 2];
  });
}

}  // namespace

int main() {
  Monitor monitor;
  const Context context({1, widest_simd(), nullptr}, monitor);
  const Simd simd = context.simd();
  Stream stream(1, {});
  std::vector<std::vector<std::uint8_t>> columns(kColumns, std::vector<std::uint8_t>(kRows));
  std::vector<std::uint8_t> outcome(kRows);
  std::vector<double> numbers(kRows);
  for (std::size_t row = 0; row < kRows; ++row) {
    int sum = 0;
    for (auto& column : columns) sum += column[row] = stream.below(kLevels) + 1;
    outcome[row] = sum + stream.below(40) > 100 ? 2 : 1;
    numbers[row] = normal_quantile(stream.uniform());
  }
  Input input{kRows, {}, {}, outcome.data(), 2, nullptr};
  for (const auto& column : columns) {
    input.variables.push_back({{-1, 0, 1, 2, 3}, kLevels});
    input.columns.push_back({column.data(), false});
  }
  const Table table(input, context);
  const Items items(table, 0.01, context);
  const OutcomeModel model(items, 1, 0, context);
  std::vector<int> pairs;
  for (int a = 0; a < 16; ++a) {
    for (int b = 16; b < items.size(); ++b) pairs.insert(pairs.end(), {a, b});
  }
  const Patterns patterns = as_patterns(pairs, 2);
  const auto words = static_cast<double>(patterns.count * words_for(kRows));

  std::puts("| Kernel | Time | Limit | Bare loop | Share of the limit |\n|---|---|---|---|---|");
  show("Counting pairs", "64 rows",
       per_unit(words, [&] { return items.count(patterns, context)[0]; }), "AND and popcount in L1",
       bare_popcount(simd));
  show("Screening pairs", "64 rows",
       per_unit(words, [&] { return sum_residuals(model, patterns, context)[0].sum; }),
       "Adding 512 bytes from L2", 512 * bare_stream(1 << 17, simd));
  show(
      "Sorting numbers to bin them", "value",
      per_unit(kRows,
               [&] {
                 return tally_numbers({numbers.data(), nullptr, kRows}, nullptr, context).values[0];
               }),
      "Two scatters of 8 bytes", 2 * bare_scatter<double>());
  show("Merging and ordering rows", "cell",
       per_unit(kRows * kColumns, [&] { return Table(input, context).total; }),
       "One scatter of a byte", bare_scatter<std::uint8_t>());

  const FairData fair(items, 1, 1.96, context);
  const Bits exposed = items.rows_with(patterns[0], 2);
  const Bits all = items.rows_observing({});
  const ControlMask mask = fair.choose_controls(items.variables_of(patterns[0], 2), exposed, simd);
  const std::size_t bytes = mask.size() * sizeof(Word);
  show("Finding a paired rule's strata", "row",
       per_unit(kRows, [&] { return fair.partition(mask, exposed, all, context).totals.size(); }),
       "Reading the signatures twice",
       static_cast<double>(2 * bytes) * bare_stream(bytes * kRows, simd));
}
