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

std::size_t divide_up(std::size_t count, std::size_t by) { return (count + by - 1) / by; }

// An imputation costs about as much as a sweep, and neighbouring ones say much the same.
std::size_t draws_per_imputation(const Design& design, const SamplerOptions& options) {
  const std::size_t draws = options.chains * options.draws;
  const std::size_t affordable = 2 * kImputationNumbers / (design.slot_count * design.slot_count);
  const std::size_t wanted = std::clamp(std::min(affordable, std::max(draws / 3, kFewImputations)),
                                        kFewestImputations, kMostImputations);
  return std::min(divide_up(draws, wanted), options.draws);
}

// How many chains run at a time. Each gets an equal share of the threads for its rows.
int chains_at_once(const Design& design, std::size_t chains, int threads) {
  // The part of a sweep that threads cannot share.
  constexpr double kSerialShare = 0.2;
  const std::size_t tasks = design.row_tasks();
  const auto time = [&](int at_once) {
    const double shared =
        static_cast<double>(divide_up(tasks, threads / at_once)) / static_cast<double>(tasks);
    return static_cast<double>(divide_up(chains, at_once)) *
           (kSerialShare + (1 - kSerialShare) * shared);
  };
  int best = 1;
  for (int at_once = 2; at_once <= std::min(threads, static_cast<int>(chains)); ++at_once) {
    if (time(at_once) <= time(best)) best = at_once;
  }
  return best;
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
  // Utilities move in every other sweep that is kept, and in each that gives an imputation.
  for (std::size_t left = schedule.warmup; left > 0; --left) sweep(left % 2 == 1);
  drop_every_other(record.draws);
  drop_every_other(record.imputations);
  for (std::size_t count = schedule.done + 1; count <= schedule.draws * schedule.thinning;
       ++count) {
    const bool kept = count % schedule.thinning == 0;
    const std::size_t past_imputation = (record.draws.size() + 1) % schedule.draws_per_imputation;
    sweep(kept && past_imputation % 2 == 0);
    if (!kept) continue;
    record.draws.push_back(chain.correlations(schedule.columns));
    if (past_imputation == 0) record.imputations.push_back(chain.imputation());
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

  const Context among_chains =
      context.with_threads(chains_at_once(design, options.chains, context.threads()));
  const Context within_chain = context.with_threads(context.threads() / among_chains.threads());
  std::vector<std::unique_ptr<Chain>> chains(options.chains);
  ChainDraws imputations(options.chains);
  posterior.draws.resize(options.chains);
  do {
    posterior.sweeps = schedule.draws * schedule.thinning;
    context.begin_phase(schedule.done == 0 ? "Sampling" : "Sampling longer, to converge",
                        options.chains * (schedule.warmup + posterior.sweeps - schedule.done));
    among_chains.parallel_for(options.chains, [&](std::size_t index, int /*slot*/) {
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
