#include "core/rules/fair_data.h"

#include <algorithm>

#include "core/rules/hypergeometric.h"

namespace causalmine {

FairData::FairData(const Items& items, int outcome, double z, const Context& context)
    : items_(&items), outcome_(outcome) {
  const Table& table = items.table();
  std::size_t bit = 0;
  const auto add_field = [&](const Item& item, int number) {
    fields_.push_back(
        {item, number, number < 0 ? 0 : items.total(number), bit / 64, static_cast<int>(bit % 64)});
    bit += number < 0 ? 16 : 1;
    if (number >= 0) relevant_.push_back(number);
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
  for (Stream stream(0, {}); salts_.size() < signatures_.size();) salts_.push_back(stream.bits());
  context.parallel_for(signatures_.size(), [&](std::size_t word, int) {
    signatures_[word].resize(words_for(table.rows) * 64);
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
  const int tier = earliest_tier(table, variables);
  const std::vector<double> overlaps = items_->count_shared(exposed, relevant_, simd);
  auto overlap = overlaps.begin();
  int variable = -1;
  Role by_design = Role::exact;
  for (const Field& field : fields_) {
    if (field.item.variable != variable) {
      variable = field.item.variable;
      by_design = role_by_design(table, variable, variables, tier).value_or(Role::exact);
    }
    Role role = by_design;
    if (field.number >= 0) {
      const double shared = *overlap++;
      if (role == Role::exact && std::min(shared, field.total - shared) <= epsilon)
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

Arms FairData::split(Bits exposed, const Bits& compared) const {
  Arms arms{std::move(exposed), compared, true};
  std::ptrdiff_t surplus = 0;
  for (std::size_t word = 0; word < compared.size(); ++word) {
    arms.unexposed[word] &= ~arms.exposed[word];
    // A sample is enough, since either arm gives the same strata.
    if (word % 8 == 0)
      surplus +=
          __builtin_popcountll(arms.exposed[word]) - __builtin_popcountll(arms.unexposed[word]);
  }
  arms.fewer_exposed = surplus <= 0;
  return arms;
}

// Signatures of several words meet in one key, which two of them share once in 2^64.
std::uint64_t FairData::key_of(const ControlMask& mask, std::size_t row) const {
  std::uint64_t key = 0;
  for (std::size_t word = 0; word < mask.size(); ++word) {
    if (mask[word] != 0) key += mix_bits((signatures_[word][row] & mask[word]) ^ salts_[word]);
  }
  return key;
}

// A weaker key than key_of(), and far cheaper.
void FairData::sketch_rows(const ControlMask& mask, std::size_t first, std::size_t size,
                           Word* sketches, Simd simd) const {
  std::fill_n(sketches, size, 0);
  dispatch(simd, [&](auto width) CAUSALMINE_INLINE {
    using Words = Pack<Word, width>;
    for (std::size_t word = 0; word < mask.size(); ++word) {
      if (mask[word] == 0) continue;
      const Word* signature = &signatures_[word][first];
      const Words wanted(mask[word]);
      for (std::size_t i = 0; i < size; i += Words::lanes) {
        const Words so_far = Words::load(sketches + i);
        (((so_far << 23) | (so_far >> 41)) + (so_far << 7) + (Words::load(signature + i) & wanted))
            .store(sketches + i);
      }
    }
  });
}

Partition FairData::partition(const ControlMask& mask, const Bits& seeds, const Bits& compared,
                              const Context& context) const {
  const Table& table = items_->table();
  const std::size_t count =
      dispatch(context.simd(), [&](auto) CAUSALMINE_INLINE { return count_both(seeds, seeds); });
  Partition partition{
      std::unique_ptr<std::uint32_t[]>(new std::uint32_t[table.rows]), {}, KeyIndex<>(count)};
  partition.totals.reserve(count);
  // Most other rows match no seed, and a bit for each sketch of a seed turns them away.
  int shift = 58;
  while ((Word{1} << (64 - shift)) < 16 * count) --shift;
  Bits seen(Word{1} << (58 - shift));
  const auto place = [shift](Word sketch) {
    return ((sketch ^ (sketch >> 32)) * 0x9e3779b97f4a7c15ULL) >> shift;
  };
  const auto for_each_word = [&](const auto& visit) {
    constexpr std::size_t kWords = 16;
    Word sketches[kWords * 64];
    for (std::size_t first = 0; first < seeds.size(); first += kWords) {
      context.checkpoint();
      const std::size_t words = std::min(kWords, seeds.size() - first);
      sketch_rows(mask, first * 64, words * 64, sketches, context.simd());
      for (std::size_t word = 0; word < words; ++word) visit(first + word, sketches + word * 64);
    }
  };
  const auto add = [&](std::size_t row, std::uint32_t stratum) {
    partition.totals[stratum].add(table.outcome[row] == outcome_, table.weight[row]);
  };
  for_each_word([&](std::size_t word, const Word* sketches) {
    for_each_bit(seeds[word], word * 64, [&](std::size_t row) {
      const Word bit = place(sketches[row % 64]);
      seen[bit / 64] |= Word{1} << (bit % 64);
      const std::uint32_t stratum = partition.keys.insert(key_of(mask, row));
      if (stratum == partition.totals.size()) partition.totals.emplace_back();
      partition.of_row[row] = stratum;
      add(row, stratum);
    });
  });
  for_each_word([&](std::size_t word, const Word* sketches) {
    Word possible = 0;
#pragma GCC unroll 8
    for (int i = 0; i < 64; ++i) possible |= Word{has_bit(seen, place(sketches[i]))} << i;
    for_each_bit(possible & compared[word] & ~seeds[word], word * 64, [&](std::size_t row) {
      const std::uint32_t stratum = partition.keys.find(key_of(mask, row));
      if (stratum < partition.totals.size()) add(row, stratum);
    });
  });
  return partition;
}

std::vector<MatchedStratum> FairData::tabulate(const Partition& partition, const Arms& arms) const {
  const Table& table = items_->table();
  std::vector<Arm> smaller(partition.totals.size());
  for_each_bit(arms.smaller(), [&](std::size_t row) {
    smaller[partition.of_row[row]].add(table.outcome[row] == outcome_, table.weight[row]);
  });
  std::vector<MatchedStratum> matched;
  for (std::size_t stratum = 0; stratum < smaller.size(); ++stratum) {
    TwoByTwo both{smaller[stratum], partition.totals[stratum] - smaller[stratum]};
    if (std::min(both.exposed.size(), both.unexposed.size()) == 0) continue;
    if (!arms.fewer_exposed) std::swap(both.exposed, both.unexposed);
    matched.push_back({partition.keys.keys()[stratum], both});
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
