#include "core/copula/model.h"

#include <cmath>
#include <utility>

#include "core/copula/moments.h"
#include "core/copula/readings.h"

namespace causalmine {
namespace {

// A chain needs a row for each case. Past this many, a table of counts is scaled down.
constexpr double kMostRepeatedRows = 50'000;

std::vector<Margin> read_repeated(std::vector<MarginInput> inputs, const Sample& sample,
                                  const Context& context) {
  const double scale =
      std::min(1.0, std::max(kMostRepeatedRows, static_cast<double>(sample.rows)) / sample.total());
  std::vector<std::vector<double>> columns(inputs.size());
  context.parallel_for(inputs.size(), [&](std::size_t node, int /*slot*/) {
    std::vector<double>& column = columns[node];
    for (std::size_t row = 0; row < sample.rows; ++row) {
      const auto copies =
          static_cast<std::size_t>(std::max(1.0, std::round(scale * sample.weights[row])));
      column.insert(column.end(), copies, inputs[node].values[row]);
    }
    inputs[node] = {{column.data(), nullptr, column.size()}, inputs[node].unordered};
  });
  return read_margins(inputs, context);
}

void set_table(PreparedModel& prepared, StoredImputations table, const std::vector<Span>& slots) {
  prepared.imputations = std::move(table);
  prepared.model.table = prepared.imputations.view;
  for (std::size_t node = 0; node < slots.size(); ++node)
    prepared.model.nodes[node].slots = slots[node];
}

StoredImputations complete_table(std::vector<double> moments, const SlotValues& values) {
  const std::size_t size = values.columns.size();
  std::vector<double> scales(size);
  for (std::size_t i = 0; i < size; ++i) scales[i] = 1 / std::sqrt(moments[i * (size + 1)]);
  for (std::size_t i = 0; i < size; ++i) {
    for (std::size_t j = 0; j < size; ++j) moments[i * size + j] *= scales[i] * scales[j];
  }
  StoredImputations table{std::move(moments), {}, {size, size, 1, values.total}};
  table.view.mean = table.mean.data();
  return table;
}

void impute(PreparedModel& prepared, std::vector<Margin> margins, const SamplerOptions& options,
            const Context& context) {
  for (std::size_t node = 0; node < margins.size(); ++node) {
    margins[node].as_observed =
        !prepared.model.nodes[node].by_scale && margins[node].coded.kind != MarginKind::continuous;
  }
  const Design design = make_design(context, std::move(margins));
  ImputedData imputed = sample_imputations(context, design, options);
  prepared.convergence = imputed.convergence;
  set_table(
      prepared,
      pool_imputations(context, {std::move(imputed.correlations), design.width() - 1, design.rows}),
      design.slots);
  add_curves(prepared, design.margins,
             {std::move(imputed.means), design.slots, design.rows, nullptr,
              static_cast<double>(design.rows)},
             context);
}

}  // namespace

PreparedModel prepare_model(const std::vector<MarginInput>& inputs, const SamplerOptions& options,
                            const Context& context) {
  PreparedModel prepared;
  CopulaModel& model = prepared.model;
  Sample& sample = model.sample;
  std::vector<Margin> margins = read_margins(inputs, context);
  sample.rows = inputs[0].values.rows;
  if (inputs[0].weights != nullptr)
    sample.weights.assign(inputs[0].weights, inputs[0].weights + sample.rows);
  for (const Margin& margin : margins) {
    sample.columns.push_back(margin.coded);
    prepared.pooled_levels.push_back(margin.pooled_levels);
  }
  SlotValues values = observed_values(margins, sample, context);
  std::vector<double> moments = values.moments(context);
  const std::vector<Reading> readings = find_readings(sample, values.slots, moments, context);
  bool needs_chain = false;
  for (std::size_t node = 0; node < margins.size(); ++node) {
    CopulaNode& own = model.nodes.emplace_back();
    own.by_scale = readings[node] != Reading::category;
    own.undecided = readings[node] == Reading::either;
    needs_chain = needs_chain || own.by_scale || margins[node].missing > 0;
  }
  if (needs_chain) {
    values = {};
    impute(prepared,
           sample.weights.empty() ? std::move(margins) : read_repeated(inputs, sample, context),
           options, context);
  } else {
    set_table(prepared, complete_table(std::move(moments), values), values.slots);
    add_curves(prepared, margins, std::move(values), context);
  }
  return prepared;
}

}  // namespace causalmine
