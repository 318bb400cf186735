#include "core/copula/covariance.h"

#include <Eigen/Cholesky>
#include <Eigen/Core>
#include <algorithm>
#include <cmath>

#include "core/linalg/combinations.h"
#include "core/random/variates.h"

namespace causalmine {
namespace {

using Matrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

Eigen::Map<Matrix> as_matrix(std::vector<double>& values, std::size_t width) {
  const std::size_t rows = width == 0 ? 0 : values.size() / width;
  return {values.data(), static_cast<Eigen::Index>(rows), static_cast<Eigen::Index>(width)};
}

Eigen::Map<const Matrix> as_square(const std::vector<double>& values, std::size_t width) {
  return {values.data(), static_cast<Eigen::Index>(width), static_cast<Eigen::Index>(width)};
}

// An autoregressive step under the normal that matches the chi at its mode, corrected by
// Metropolis-Hastings.
double relax_chi(double current, double degrees, double relaxation, double noise, Stream& stream) {
  const double mode = std::sqrt(degrees - 1);
  const double proposal = mode + relaxation * (current - mode) + noise * std::sqrt(0.5);
  if (proposal <= 0) return current;
  const double log_ratio = (degrees - 1) * std::log(proposal / current) +
                           (proposal - current) * (0.5 * (proposal + current) - 2 * mode);
  return std::log(stream.uniform()) < log_ratio ? proposal : current;
}

}  // namespace

Covariance::Covariance(const Design& design, Simd simd)
    : design_(&design),
      simd_(simd),
      bartlett_(design.width() * design.width()),
      whitening_(design.sampled() * design.width()),
      precision_(whitening_.size()),
      conditionals_{std::vector<float>((design.sampled() + kMostCombinations) * design.stride()),
                    std::vector<float>(design.sampled(), 1)} {}

void Covariance::redraw(const std::vector<double>& products, double relaxation, Stream& stream) {
  const std::size_t width = design_->width();
  const std::size_t first = design_->first_gapped;
  if (first == width && !root_.empty()) return;
  root_.resize(width * width);
  for (std::size_t row = 0; row < width; ++row)
    std::copy_n(&products[row * design_->stride()], row + 1, &root_[row * width]);
  for (std::size_t column = 1; column < width; ++column) {
    // A latent column has no scale of its own, so the prior's scale for it is drawn as well. That
    // leaves the prior of the correlations as it is.
    const double sd = column < design_->first_latent ? 0 : conditionals_.sd[column - first];
    root_[column * (width + 1)] +=
        sd > 0 ? sd * sd * draw_chi_square(stream, static_cast<double>(width)) : 1;
  }
  auto root = as_matrix(root_, width);
  if (Eigen::LLT<Eigen::Ref<Matrix>>(root).info() != Eigen::Success) {
    throw LimitExceeded(
        "Some variables determine each other exactly, so the copula cannot be fitted. Remove one "
        "of them.");
  }
  if (first == width) return;

  whiten_weights(whitening_);
  std::copy(whitening_.begin(), whitening_.end(), &bartlett_[first * width]);
  draw_bartlett_rows({first, width}, relaxation, stream);
  std::copy_n(&bartlett_[first * width], whitening_.size(), whitening_.begin());
  unwhiten_weights(whitening_);
}

void Covariance::whiten_weights(std::vector<double>& rows) const {
  auto matrix = as_matrix(rows, design_->width());
  matrix = matrix * as_square(root_, design_->width()).triangularView<Eigen::Lower>();
}

void Covariance::whiten_products(std::vector<double>& rows) const {
  auto matrix = as_matrix(rows, design_->width());
  as_square(root_, design_->width())
      .transpose()
      .triangularView<Eigen::Upper>()
      .solveInPlace<Eigen::OnTheRight>(matrix);
}

void Covariance::unwhiten_weights(std::vector<double>& rows) const {
  auto matrix = as_matrix(rows, design_->width());
  as_square(root_, design_->width())
      .triangularView<Eigen::Lower>()
      .solveInPlace<Eigen::OnTheRight>(matrix);
}

void Covariance::draw_bartlett_rows(Span rows, double relaxation, Stream& stream) {
  const std::size_t width = design_->width();
  draw_normals(simd_, stream, (rows.begin + rows.end + 1) * rows.size() / 2, normals_);
  const double fresh = std::sqrt(1 - relaxation * relaxation);
  const float* normal = normals_.data();
  for (std::size_t row = rows.begin; row < rows.end; ++row) {
    double* entries = &bartlett_[row * width];
    for (std::size_t k = 0; k < row; ++k) entries[k] = relaxation * entries[k] + fresh * *normal++;
    // The prior has one degree of freedom more than there are columns, and the means take one.
    const auto degrees = static_cast<double>(design_->rows + row);
    const double noise = fresh * *normal++;
    entries[row] = relaxation == 0 ? std::sqrt(draw_chi_square(stream, degrees))
                                   : relax_chi(entries[row], degrees, relaxation, noise, stream);
  }
}

void Covariance::standardise(std::size_t column, double centre, double scale) {
  auto whitening = as_matrix(whitening_, design_->width());
  const auto index = static_cast<Eigen::Index>(column);
  whitening.col(0) += centre * whitening.col(index);
  whitening.col(index) *= scale;
}

const Conditionals& Covariance::update_conditionals() {
  const std::size_t width = design_->width();
  if (whitening_.empty()) return conditionals_;
  const auto whitening = as_matrix(whitening_, width);
  as_matrix(precision_, width).noalias() =
      whitening.rightCols(whitening.rows()).triangularView<Eigen::Lower>().transpose() * whitening;
  for (std::size_t row = 0; row < design_->sampled(); ++row) {
    const double* precision = &precision_[row * width];
    float* weights = &conditionals_.weights[row * design_->stride()];
    const double variance = 1 / precision[design_->first_gapped + row];
    for (std::size_t k = 0; k < width; ++k)
      weights[k] = static_cast<float>(-variance * precision[k]);
    weights[design_->first_gapped + row] = 0;
    conditionals_.sd[row] = static_cast<float>(std::sqrt(variance));
  }
  return conditionals_;
}

std::vector<float> Covariance::correlations(const std::vector<std::size_t>& columns,
                                            Stream& stream) {
  const std::size_t width = design_->width();
  draw_bartlett_rows({1, design_->first_gapped}, 0, stream);
  const auto size = static_cast<Eigen::Index>(width - 1);
  Matrix factor =
      as_matrix(root_, width).bottomRightCorner(size, size).triangularView<Eigen::Lower>();
  as_matrix(bartlett_, width)
      .bottomRightCorner(size, size)
      .triangularView<Eigen::Lower>()
      .solveInPlace<Eigen::OnTheRight>(factor);

  ColumnPointers<double> rows;
  for (const std::size_t column : columns) {
    auto row = factor.row(static_cast<Eigen::Index>(column - 1));
    row *= 1 / row.norm();
    rows.push_back(row.data());
  }
  std::vector<double> products(rows.size() * rows.size());
  add_cross_products(simd_, rows, {0, width - 1}, {1, rows.size()}, products.data());
  std::vector<float> packed;
  packed.reserve(rows.size() * (rows.size() - 1) / 2);
  for (std::size_t i = 1; i < rows.size(); ++i) {
    packed.insert(packed.end(), &products[i * rows.size()], &products[i * rows.size() + i]);
  }
  return packed;
}

}  // namespace causalmine
