#include "core/copula/sampler.h"

#include <algorithm>
#include <memory>

#include "core/copula/chain.h"

namespace causalmine {
namespace {

constexpr std::size_t kMostImputations = 256;
constexpr std::size_t kFewImputations = 64;
constexpr std::size_t kFewestImputations = 32;
constexpr std::size_t kImputationNumbers = 50'000'000;

// Sweeps are counted from the end of the warm-up.
struct Schedule {
  std::size_t warmup = 0;
  std::size_t done = 0;
  std::size_t thinning = 1;
  std::size_t draws = 0;
  std::size_t draws_per_imputation = 1;
  // The design's columns whose correlations are kept.
  std::vector<std::size_t> columns;
};

struct ChainRecord {
  std::vector<Draw>& draws;
  std::vector<Draw>& imputations;
};

// An imputation costs about as much as a sweep, and neighbouring ones say much the same.
std::size_t draws_per_imputation(const Design& design, const SamplerOptions& options) {
  const std::size_t draws = options.chains * options.draws;
  const std::size_t affordable = 2 * kImputationNumbers / (design.slot_count * design.slot_count);
  const std::size_t wanted = std::clamp(std::min(affordable, std::max(draws / 3, kFewImputations)),
                                        kFewestImputations, kMostImputations);
  return std::min((draws + wanted - 1) / wanted, options.draws);
}

void drop_every_other(std::vector<Draw>& draws) {
  for (std::size_t kept = 0; kept < draws.size() / 2; ++kept)
    draws[kept] = std::move(draws[2 * kept + 1]);
  draws.resize(draws.size() / 2);
}

void run_chain(const Context& context, Chain& chain, const Schedule& schedule, ChainRecord record) {
  const auto sweep = [&](bool with_utilities) {
    context.checkpoint();
    chain.sweep(with_utilities);
    context.advance();
  };
  for (std::size_t left = schedule.warmup; left > 0; --left) sweep(true);
  drop_every_other(record.draws);
  drop_every_other(record.imputations);
  for (std::size_t count = schedule.done + 1; count <= schedule.draws * schedule.thinning;
       ++count) {
    const bool kept = count % schedule.thinning == 0;
    sweep(kept);
    if (!kept) continue;
    record.draws.push_back(chain.correlations(schedule.columns));
    if (record.draws.size() % schedule.draws_per_imputation == 0)
      record.imputations.push_back(chain.imputation());
  }
}

// ?copula_fit states this rule. With few draws, even independent ones would miss the usual limits.
bool has_converged(const DrawSummary& summary, const SamplerOptions& options) {
  const double most_rhat = 1 + std::max(0.05, 12.0 / static_cast<double>(options.draws));
  const double fewest_draws =
      std::min(100.0, static_cast<double>(options.chains * options.draws) / 10);
  for (std::size_t pair = 0; pair < summary.rhat.size(); ++pair) {
    if (summary.rhat[pair] > most_rhat || summary.effective_draws[pair] < fewest_draws)
      return false;
  }
  return true;
}

}  // namespace

Posterior sample_posterior(const Context& context, const Design& design,
                           const SamplerOptions& options) {
  const bool exact = !design.needs_chain();
  Posterior posterior;
  posterior.exact = exact;
  Schedule schedule;
  schedule.warmup = exact ? 0 : options.warmup;
  schedule.draws = options.draws;
  schedule.draws_per_imputation = exact ? options.draws + 1 : draws_per_imputation(design, options);
  for (std::size_t node = 0; node < design.margins.size(); ++node) {
    if (design.margins[node].as_indicators) continue;
    posterior.ranked_nodes.push_back(node);
    schedule.columns.push_back(design.slots[node].latent.begin + 1);
  }

  const int chain_count = static_cast<int>(options.chains);
  const Context within_chain = context.with_threads(std::max(1, context.threads() / chain_count));
  std::vector<std::unique_ptr<Chain>> chains(options.chains);
  ChainDraws imputations(options.chains);
  posterior.draws.resize(options.chains);
  do {
    posterior.sweeps = schedule.draws * schedule.thinning;
    context.begin_phase(schedule.done == 0 ? "Sampling" : "Sampling longer, to converge",
                        options.chains * (schedule.warmup + posterior.sweeps - schedule.done));
    context.parallel_for(options.chains, [&](std::size_t index, int /*slot*/) {
      if (!chains[index])
        chains[index] =
            std::make_unique<Chain>(within_chain, design, Stream(options.key, {index}).bits());
      run_chain(context, *chains[index], schedule, {posterior.draws[index], imputations[index]});
    });
    posterior.summary = summarise_draws(context, posterior.draws);
    posterior.converged = design.sampled() == 0 || has_converged(posterior.summary, options);
    schedule.warmup = 0;
    schedule.done = posterior.sweeps;
    schedule.thinning *= 2;
  } while (!posterior.converged && 2 * posterior.sweeps <= options.max_sweeps);

  if (exact) imputations[0].push_back(chains[0]->imputation());
  for (std::vector<Draw>& some : imputations) {
    std::move(some.begin(), some.end(), std::back_inserter(posterior.imputations));
  }
  // So that any first few stand for them all.
  Stream(options.key, {}).shuffle(posterior.imputations.begin(), posterior.imputations.end());
  return posterior;
}

}  // namespace causalmine
