#include "core/columns/survey.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "core/algorithms/key_index.h"

namespace causalmine {
namespace {

// A cell's bits, whatever type the host stored there.
template <class Key>
struct KeyReader {
  const void* cells;
  std::uint64_t operator()(std::size_t row) const {
    Key key = 0;
    std::memcpy(&key, static_cast<const char*>(cells) + row * sizeof(Key), sizeof(Key));
    return key;
  }
};

template <class Body>
void with_keys(const RawColumn& column, const Body& body) {
  if (column.storage == Storage::strings) {
    body(KeyReader<std::uintptr_t>{column.cells});
  } else {
    body(KeyReader<std::uint32_t>{column.cells});
  }
}

bool is_missing(double value) { return std::isnan(value); }
bool is_missing(int value) { return value == kMissingInteger; }

template <class Number>
NumberSummary summarise(const Number* values, std::size_t rows, const Context& context) {
  NumberSummary summary;
  context.for_each_index(rows, [&](std::size_t row) {
    const bool missing = is_missing(values[row]);
    const double value = missing ? std::numeric_limits<double>::quiet_NaN() : values[row];
    summary.missing += missing ? 1 : 0;
    // These keep their first argument when the second is NaN.
    summary.min = std::min(summary.min, value);
    summary.max = std::max(summary.max, value);
  });
  return summary;
}

}  // namespace

NumberSummary summarise_numbers(const RawColumn& column, const Context& context) {
  return column.storage == Storage::doubles
             ? summarise(static_cast<const double*>(column.cells), column.rows, context)
             : summarise(static_cast<const int*>(column.cells), column.rows, context);
}

DistinctValues find_distinct(const RawColumn& column, const double* weights,
                             const Context& context) {
  DistinctValues distinct;
  KeyIndex<> index;
  with_keys(column, [&](auto key_at) {
    context.for_each_index(column.rows, [&](std::size_t row) {
      const std::size_t number = index.insert(key_at(row));
      if (number > distinct.counts.size()) {
        distinct.first_rows.push_back(static_cast<int>(row));
        distinct.counts.push_back(0);
      }
      distinct.counts[number - 1] += weights == nullptr ? 1 : weights[row];
    });
  });
  return distinct;
}

void recode(const RawColumn& column, const Recoding& recoding, int* target,
            const Context& context) {
  KeyIndex<> index(recoding.codes.size());
  with_keys(column, [&](auto key_at) {
    context.for_each_index(recoding.codes.size(),
                           [&](std::size_t at) { index.insert(key_at(recoding.first_rows[at])); });
    const int* codes = recoding.codes.data();
    context.for_each_index(
        column.rows, [&](std::size_t row) { target[row] = codes[index.find(key_at(row)) - 1]; });
  });
}

}  // namespace causalmine
