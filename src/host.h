// The bridge from R to the core's Context.
#pragma once

#include <Rcpp/Lightest>
#include <cstdint>
#include <functional>

#include "core/runtime/context.h"

namespace causalmine {

// Runs `job` on a thread of its own while R's thread watches for interrupts and reports progress.
// The job must not touch R: take pointers into R's vectors before, and build results after.
// `runtime` comes from runtime_options(). Failures of the job become classed R errors.
void run_job(const Rcpp::List& runtime, const std::function<void(const Context&)>& job);

// The key that draw_key() made.
inline std::uint64_t as_key(double key) { return static_cast<std::uint64_t>(key); }

}  // namespace causalmine
