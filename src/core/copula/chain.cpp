#include "core/copula/chain.h"

#include <algorithm>
#include <cmath>

#include "core/linalg/combinations.h"

namespace causalmine {
namespace {

// Over-relaxing both the latent values and the covariance turns the slow random walk between
// them into long oscillations. The first sweeps are plain, to settle the start without overshoot.
constexpr double kRelaxation = -0.95;
constexpr float kJitter = 0.55F;
constexpr std::uint64_t kPlainSweeps = 10;
constexpr std::uint64_t kSweepsPerMarginDraw = 4;

// Spreads a standard normal nearly evenly from -1 to 1, so that its powers have no outliers.
float squash(double value) { return static_cast<float>(value / std::sqrt(1.3 + value * value)); }

}  // namespace

template <class Add>
void Chain::sum_over_blocks(std::vector<double>& total, const Add& add) const {
  const std::vector<RowBlock>& blocks = design_->blocks;
  const std::size_t tasks = design_->row_tasks();
  std::vector<std::vector<double>> parts(tasks - 1,
                                         std::vector<double>(tasks > 1 ? total.size() : 0));
  context_.parallel_for(tasks, [&](std::size_t task, int /*slot*/) {
    for (std::size_t block = task; block < blocks.size(); block += tasks) {
      context_.checkpoint();
      add(blocks[block], task == 0 ? total.data() : parts[task - 1].data());
    }
  });
  for (const std::vector<double>& part : parts) {
    for (std::size_t at = 0; at < total.size(); ++at) total[at] += part[at];
  }
}

Chain::Chain(const Context& context, const Design& design, std::uint64_t key)
    : context_(context),
      design_(&design),
      key_(key),
      stream_(key, {}),
      covariance_(design, context),
      utilities_(design, context.simd()) {
  sampled_.reserve(design.sampled());
  for (std::size_t column = 0; column < design.width(); ++column) {
    context.checkpoint();
    columns_.push_back(column < design.first_gapped
                           ? design.columns[column].values.data()
                           : sampled_.emplace_back(design, column).values());
  }
  for (const AlignedVector<float>& utility : utilities_.values())
    columns_.push_back(utility.data());
  // Tied cells start scattered over their segments, as if the columns were independent.
  redraw_cells({std::vector<float>((design.sampled() + kMostCombinations) * design.stride()),
                std::vector<float>(design.sampled(), 1)},
               1);
}

void Chain::sweep(bool with_utilities) {
  if (!design_->needs_chain()) return;
  const bool plain = ++sweeps_ <= kPlainSweeps;
  covariance_.redraw(products_, plain ? 0 : kRelaxation, stream_);
  if (with_utilities_)
    utilities_.redraw_weights(covariance_, products_, plain ? 0 : kRelaxation, stream_);
  with_utilities_ = with_utilities && design_->utility_count > 0;
  keep_standardised();
  const Conditionals& conditionals = covariance_.update_conditionals();
  redraw_margins(conditionals);
  redraw_cells(conditionals, plain ? 1 : kJitter);
}

Chain::Moments Chain::moments(std::size_t column) const {
  const double centre = products_[column * design_->stride()] / products_[0];
  const double square = products_[column * (design_->stride() + 1)] / products_[0];
  return {centre, std::sqrt(square - centre * centre)};
}

// The model is the same at any location and scale, so both wander; single precision is not.
void Chain::keep_standardised() {
  const std::size_t width = design_->width();
  for (std::size_t column = design_->first_latent; column < width; ++column) {
    const auto [centre, scale] = moments(column);
    if (std::fabs(centre) < 1 && scale > 0.5 && scale < 2) continue;
    sampled_[column - design_->first_gapped].standardise(centre, scale);
    covariance_.standardise(column, centre, scale);
    utilities_.standardise(column, centre, scale);
  }
}

void Chain::redraw_margins(const Conditionals& conditionals) {
  const std::size_t width = design_->width();
  means_.resize(design_->padded_rows);
  for (std::size_t index = sweeps_ % kSweepsPerMarginDraw; index < sampled_.size();
       index += kSweepsPerMarginDraw) {
    if (!sampled_[index].has_shape()) continue;
    context_.checkpoint();
    combine_columns<1>(context_.simd(), columns_,
                       {&conditionals.weights[index * columns_.size()],
                        {0, width},
                        {0, means_.size()},
                        means_.data()});
    sampled_[index].redraw_knots({means_.data(), conditionals.sd[index]}, stream_);
  }
}

void Chain::redraw_cells(const Conditionals& conditionals, float jitter) {
  products_ = design_->constant_products;
  sum_over_blocks(products_, [&](const RowBlock& block, double* products) {
    redraw_block(block, conditionals, jitter);
    add_cross_products(context_.simd(), columns_, block.rows,
                       {block.first_sampled, with_utilities_ ? columns_.size() : design_->width()},
                       products);
  });
}

void Chain::redraw_block(const RowBlock& block, const Conditionals& conditionals, float jitter) {
  const std::size_t width = design_->width();
  const Simd simd = context_.simd();
  Stream stream(key_, {sweeps_, block.rows.begin});
  alignas(64) float means[kMostCombinations * kMostTruncatedCells];
  for (std::size_t first = block.first_sampled; first < width; first += kMostCombinations) {
    // The group's means share the columns outside it; those inside change as it is drawn.
    const Span group{first, std::min(first + kMostCombinations, width)};
    const float* weights = &conditionals.weights[(first - design_->first_gapped) * columns_.size()];
    combine_columns<kMostCombinations>(simd, columns_, {weights, {0, first}, block.rows, means});
    combine_columns<kMostCombinations>(simd, columns_,
                                       {weights, {group.end, width}, block.rows, means, true});
    for (std::size_t member = 0; member < group.size(); ++member) {
      const std::size_t index = first + member - design_->first_gapped;
      float* mean = means + member * block.rows.size();
      combine_columns<1>(simd, columns_,
                         {weights + member * columns_.size(), group, block.rows, mean, true});
      redraw_truncated(simd, sampled_[index].cells(block.rows, {mean, conditionals.sd[index]}),
                       jitter, stream);
    }
  }
  if (with_utilities_) utilities_.redraw_block(columns_, block.rows, stream);
}

std::vector<float> Chain::correlations(const std::vector<std::size_t>& columns) {
  return covariance_.correlations(columns, stream_);
}

std::vector<float> Chain::imputation() const {
  const std::size_t width = columns_.size();
  const std::size_t size = design_->slot_count + 1;
  std::vector<double> products(size * size);
  for (std::size_t row = 0; row < width; ++row) {
    std::copy_n(&products_[row * width], row + 1, &products[row * size]);
  }
  sum_over_blocks(products, [&](const RowBlock& block, double* sums) {
    const std::size_t rows = std::min(block.rows.end, design_->rows) - block.rows.begin;
    AlignedVector<float> derived((size - width) * block.rows.size());
    std::vector<std::uint8_t> levels(rows);
    ColumnPointers<float> x;
    for (const float* column : columns_) x.push_back(column + block.rows.begin);
    for (std::size_t column = design_->first_latent; column < design_->width(); ++column) {
      if (design_->margin_of(column).contrasts.empty()) continue;
      sampled_[column - design_->first_gapped].list_segments(
          {block.rows.begin, block.rows.begin + rows}, levels.data());
      for (const std::vector<float>& contrast : design_->margin_of(column).contrasts) {
        float* values = &derived[(x.size() - width) * block.rows.size()];
        for (std::size_t row = 0; row < rows; ++row) values[row] = contrast[levels[row]];
        x.push_back(values);
      }
    }
    for (std::size_t column = 1; column < design_->width(); ++column) {
      const std::size_t powers = design_->slots[design_->columns[column].node].curve.size();
      const auto [centre, scale] = moments(column);
      for (std::size_t power = 0; power < powers; ++power) {
        float* values = &derived[(x.size() - width) * block.rows.size()];
        for (std::size_t row = 0; row < rows; ++row) {
          values[row] = power == 0 ? squash((x[column][row] - centre) / scale)
                                   : x.back()[row] * x[x.size() - power][row];
        }
        x.push_back(values);
      }
    }
    add_cross_products(context_.simd(), x, {0, block.rows.size()}, {width, size}, sums);
  });

  const auto centred = [&](std::size_t i, std::size_t j) {
    return products[i * size + j] - products[i * size] * products[j * size] / products[0];
  };
  std::vector<double> scales(size);
  std::vector<float> packed;
  packed.reserve((size - 1) * (size - 2) / 2);
  for (std::size_t i = 1; i < size; ++i) {
    scales[i] = 1 / std::sqrt(centred(i, i));
    for (std::size_t j = 1; j < i; ++j)
      packed.push_back(static_cast<float>(centred(i, j) * scales[i] * scales[j]));
  }
  return packed;
}

}  // namespace causalmine
