#include "core/rules/fair_data.h"

#include <algorithm>

#include "core/rules/hypergeometric.h"
#include "core/rules/key_index.h"

namespace causalmine {

FairData::FairData(const Items& items, int outcome, double z, const Context& context)
    : items_(&items), outcome_(outcome) {
  const Table& table = items.table();
  std::size_t bit = 0;
  const auto add_field = [&](const Item& item, int number) {
    fields_.push_back({item, number, bit / 64, static_cast<int>(bit % 64)});
    bit += number < 0 ? 16 : 1;
  };
  for (int variable = 0; variable < table.size(); ++variable) {
    if (table.variables[variable].forced()) add_field({variable, -1}, -1);
  }
  for (int item = 0; item < items.size(); ++item) {
    if (table.variables[items[item].variable].control != ControlUse::if_needed) continue;
    const Estimate crude =
        crude_estimate(crude_table(table.class_total, items.counts(item), outcome), z);
    if (crude.low > 1 || crude.high < 1) add_field(items[item], item);
  }
  signatures_.resize(words_for(bit));
  context.parallel_for(signatures_.size(), [&](std::size_t word, int) {
    signatures_[word].resize(table.rows);
    for (const Field& field : fields_) {
      context.checkpoint();
      if (field.word == word) write_field(field);
    }
  });
}

void FairData::write_field(const Field& field) {
  Word* signature = signatures_[field.word].data();
  if (field.number >= 0) {
    for_each_bit(items_->rows(field.number),
                 [=, bits = field.bits()](std::size_t row) { signature[row] |= bits; });
    return;
  }
  const Table& table = items_->table();
  const std::vector<int>& item_of_level = table.variables[field.item.variable].item_of_level;
  table.codes(field.item.variable).visit([&](const auto* levels) {
    for (std::size_t row = 0; row < table.rows; ++row) {
      signature[row] |= static_cast<Word>(item_of_level[levels[row]] + 1) << field.shift;
    }
  });
}

ControlMask FairData::choose_controls(const std::vector<int>& variables, const Bits& exposed,
                                      Simd simd, std::vector<Control>* listed) const {
  const Table& table = items_->table();
  const double epsilon = items_->min_support() * table.class_total[outcome_];
  ControlMask mask(signatures_.size());
  Role by_design = Role::exact;
  int variable = -1;
  for (const Field& field : fields_) {
    if (field.item.variable != variable) {
      variable = field.item.variable;
      by_design = role_by_design(table, variable, variables).value_or(Role::exact);
    }
    Role role = by_design;
    if (role == Role::exact && field.number >= 0) {
      const double shared = items_->count_shared(exposed, field.number, simd);
      if (shared <= epsilon || items_->total(field.number) - shared <= epsilon)
        role = Role::exclusive;
    }
    if (role == Role::exact) mask[field.word] |= field.bits();
    if (listed != nullptr) listed->push_back({field.item, role, false});
  }
  return mask;
}

std::vector<int> FairData::variables_in(const ControlMask& mask) const {
  std::vector<int> variables;
  for (const Field& field : fields_) {
    if ((mask[field.word] & field.bits()) == 0) continue;
    if (variables.empty() || variables.back() != field.item.variable)
      variables.push_back(field.item.variable);
  }
  return variables;
}

Partition FairData::partition(const ControlMask& mask, const Context& context,
                              const Bits* compared) const {
  constexpr std::size_t kBlockRows = 512;
  const Table& table = items_->table();
  Partition partition;
  partition.of_row.resize(table.rows);
  partition.totals.reserve(table.rows);
  KeyIndex<> index(table.rows);
  for (std::size_t first = 0; first < table.rows; first += kBlockRows) {
    context.checkpoint();
    const std::size_t size = std::min(kBlockRows, table.rows - first);
    // Signatures of several words meet in one key, which two of them share once in 2^64.
    Word keys[kBlockRows];
    std::fill_n(keys, size, 0);
    for (std::size_t word = 0; word < mask.size(); ++word) {
      const Word* signature = &signatures_[word][first];
      const Word wanted = mask[word];
      for (std::size_t i = 0; i < size; ++i) {
        keys[i] = (word == 0 ? 0 : mix_bits(keys[i] + word)) ^ (signature[i] & wanted);
      }
    }
    for (std::size_t row = first; row < first + size; ++row) {
      const std::uint32_t stratum = partition.of_row[row] = index.insert(keys[row - first]);
      if (stratum == partition.totals.size()) partition.totals.emplace_back();
      if (compared != nullptr && !has_bit(*compared, row)) continue;
      partition.totals[stratum].add(table.outcome[row] == outcome_, table.weight[row]);
    }
  }
  return partition;
}

MatchedStrata FairData::tabulate(const Partition& partition, const Bits& exposed) const {
  const Table& table = items_->table();
  std::vector<Arm> arms(partition.totals.size());
  for_each_bit(exposed, [&](std::size_t row) {
    arms[partition.of_row[row]].add(table.outcome[row] == outcome_, table.weight[row]);
  });
  MatchedStrata matched;
  for (std::uint32_t stratum = 0; stratum < arms.size(); ++stratum) {
    const Arm unexposed = partition.totals[stratum] - arms[stratum];
    if (std::min(arms[stratum].size(), unexposed.size()) == 0) continue;
    matched.numbers.push_back(stratum);
    matched.tables.push_back({arms[stratum], unexposed});
  }
  return matched;
}

// No row is touched: the cases taken from each arm, and how they meet, are hypergeometric.
Pairs draw_pairs(const TwoByTwo& stratum, Stream& stream) {
  const double pairs = std::min(stratum.exposed.size(), stratum.unexposed.size());
  const double exposed = Urn{stratum.exposed.cases, stratum.exposed.others, pairs}.draw(stream);
  const double unexposed =
      Urn{stratum.unexposed.cases, stratum.unexposed.others, pairs}.draw(stream);
  const double both = Urn{exposed, pairs - exposed, unexposed}.draw(stream);
  return {both, exposed - both, unexposed - both, pairs - exposed - unexposed + both};
}

}  // namespace causalmine
