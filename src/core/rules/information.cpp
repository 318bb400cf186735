#include "core/rules/information.h"

#include <algorithm>
#include <cstdint>

namespace causalmine {
namespace {

constexpr std::size_t kBatchRows = 128;

// The non-zero entries of a few design rows, in increasing columns.
class SparseRows {
 public:
  explicit SparseRows(std::size_t terms) : stride_(2 * terms + 3), entries_(kBatchRows * stride_) {}

  void fill(const Table& table, const std::vector<const Term*>& terms, const std::uint32_t* rows,
            std::size_t count) {
    for (std::size_t i = 0; i < count; ++i) {
      entries_[i * stride_] = {0, 1};
      ends_[i] = &entries_[i * stride_ + 1];
    }
    int first = 1;
    for (const Term* term : terms) {
      if (term->is_product()) {
        const Word* members = term->rows.data();
        for (std::size_t i = 0; i < count; ++i) {
          *ends_[i] = {first, 1};
          ends_[i] += (members[rows[i] / 64] >> (rows[i] % 64)) & 1;
        }
      } else {
        table.codes(term->variables[0])
            .visit([&, first, basis = term->basis.data()](const auto* levels) {
              for (int part = 0; part < (term->spline ? 2 : 1); ++part) {
                for (std::size_t i = 0; i < count; ++i) {
                  const Term::Entry entry = basis[levels[rows[i]]][part];
                  *ends_[i] = {first + entry.column, entry.value};
                  ends_[i] += entry.value > 0 ? 1 : 0;
                }
              }
            });
      }
      first += term->columns;
    }
  }

  void add_outer_product(std::size_t i, double mass, Triangle& sum) const {
    const Term::Entry* begin = &entries_[i * stride_];
    const Term::Entry* end = ends_[i];
    for (const Term::Entry* a = begin; a != end; ++a) {
      double* row = sum.row(a->column);
      const double factor = mass * a->value;
      for (const Term::Entry* b = begin; b <= a; ++b) row[b->column] += factor * b->value;
    }
  }

 private:
  std::size_t stride_;
  std::vector<Term::Entry> entries_;
  std::array<Term::Entry*, kBatchRows> ends_{};
};

}  // namespace

Triangle information_matrix(const Table& table, const std::vector<const Term*>& terms,
                            const RowSample& sample, const Context& context) {
  std::size_t size = 2;
  for (const Term* term : terms) size += term->columns;
  const std::size_t rows = sample.rows.size();
  const std::size_t batches = (rows + kBatchRows - 1) / kBatchRows;
  // The number of shares must not depend on the threads, or rounding would.
  const std::size_t shares = batches < 8 ? 1 : batches < 128 || size > 400 ? 4 : 8;
  std::vector<Triangle> sums(shares);
  context.parallel_for(shares, [&](std::size_t share, int) {
    sums[share] = Triangle(size);
    SparseRows design(terms.size());
    for (std::size_t batch = share; batch < batches; batch += shares) {
      context.checkpoint();
      const std::size_t first = batch * kBatchRows;
      const std::size_t count = std::min(kBatchRows, rows - first);
      design.fill(table, terms, &sample.rows[first], count);
      for (std::size_t i = 0; i < count; ++i) {
        design.add_outer_product(i, sample.mass[first + i], sums[share]);
      }
    }
  });
  for (std::size_t share = 1; share < shares; ++share) sums[0] += sums[share];
  return std::move(sums[0]);
}

}  // namespace causalmine
