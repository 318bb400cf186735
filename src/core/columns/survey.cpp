#include "core/columns/survey.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "core/columns/key_table.h"

namespace causalmine {
namespace {

template <class Body>
void for_each_row(std::size_t rows, const Context& context, const Body& body) {
  constexpr std::size_t kRowsPerCheckpoint = 65536;
  for (std::size_t begin = 0; begin < rows; begin += kRowsPerCheckpoint) {
    context.checkpoint();
    const std::size_t end = std::min(rows, begin + kRowsPerCheckpoint);
    for (std::size_t row = begin; row < end; ++row) body(row);
  }
}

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
  for_each_row(rows, context, [&](std::size_t row) {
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
  KeyTable table;
  with_keys(column, [&](auto key_at) {
    for_each_row(column.rows, context, [&](std::size_t row) {
      int index = table.find(key_at(row));
      if (index == KeyTable::kAbsent) {
        index = static_cast<int>(distinct.counts.size());
        table.insert(key_at(row), index);
        distinct.first_rows.push_back(static_cast<int>(row));
        distinct.counts.push_back(0);
      }
      distinct.counts[index] += weights == nullptr ? 1 : weights[row];
    });
  });
  return distinct;
}

void recode(const RawColumn& column, const Recoding& recoding, int* target,
            const Context& context) {
  KeyTable table;
  with_keys(column, [&](auto key_at) {
    for_each_row(recoding.codes.size(), context, [&](std::size_t index) {
      table.insert(key_at(recoding.first_rows[index]), static_cast<int>(index));
    });
    const int* codes = recoding.codes.data();
    for_each_row(column.rows, context,
                 [&](std::size_t row) { target[row] = codes[table.find(key_at(row))]; });
  });
}

}  // namespace causalmine
