#include "host.h"

#include <RcppParallel.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <future>
#include <new>
#include <string>

namespace causalmine {
namespace {

constexpr std::chrono::milliseconds kPollInterval{50};
constexpr int kPollsBeforeProgress = 40;
constexpr int kPollsPerReport = 5;

const auto kLoadingProcess = getpid();

class SlotWorker : public RcppParallel::Worker {
 public:
  explicit SlotWorker(const std::function<void(int)>& body) : body_(body) {}
  void operator()(std::size_t begin, std::size_t end) override {
    for (std::size_t slot = begin; slot < end; ++slot) body_(static_cast<int>(slot));
  }

 private:
  const std::function<void(int)>& body_;
};

void launch_slots(int slots, const std::function<void(int)>& body) {
  SlotWorker worker(body);
  RcppParallel::parallelFor(0, slots, worker, 1, slots);
}

Resources read_resources(const Rcpp::List& runtime) {
  // TBB's threads do not survive a fork.
  const bool forked = getpid() != kLoadingProcess;
  const auto wanted = static_cast<Simd>(Rcpp::as<int>(runtime["simd"]));
  return {forked ? 1 : Rcpp::as<int>(runtime["threads"]), std::min(wanted, widest_simd()),
          launch_slots};
}

// R's own interrupt or time-limit condition resumes once the C++ stack has unwound.
void check_interrupt() {
  Rcpp::unwindProtect(
      [](void*) {
        R_CheckUserInterrupt();
        return R_NilValue;
      },
      nullptr);
}

void watch(const std::future<void>& job, const Monitor& monitor, const Rcpp::RObject& report) {
  bool reported = false;
  for (int polls = 1; job.wait_for(kPollInterval) != std::future_status::ready; ++polls) {
    check_interrupt();
    if (report.isNULL() || polls < kPollsBeforeProgress || polls % kPollsPerReport != 0) continue;
    const double steps = std::max(1.0, static_cast<double>(monitor.steps));
    const double share = std::min(1.0, static_cast<double>(monitor.steps_done) / steps);
    Rcpp::as<Rcpp::Function>(report)(std::string(monitor.phase), share);
    reported = true;
  }
  if (reported) Rcpp::as<Rcpp::Function>(report)(std::string(), 1.0);
}

void abort_in_r(const std::string& kind, const std::string& message) {
  const Rcpp::Function abort = Rcpp::Environment::namespace_env("causalmine")["abort"];
  abort(kind, message);
}

}  // namespace

void run_job(const Rcpp::List& runtime, const std::function<void(const Context&)>& job) {
  Monitor monitor;
  const Context context(read_resources(runtime), monitor);
  const Rcpp::RObject report = runtime["report"];
  // Leaving this scope waits for the job, which therefore never outlives its inputs.
  std::future<void> running = std::async(std::launch::async, [&] { job(context); });
  try {
    watch(running, monitor, report);
  } catch (...) {
    monitor.cancelled = true;
    throw;
  }
  try {
    running.get();
  } catch (const LimitExceeded& limit) {
    abort_in_r("limit", limit.what());
  } catch (const std::bad_alloc&) {
    abort_in_r("memory", "There is not enough memory for this job. Use fewer rows or columns.");
  }
}

}  // namespace causalmine

// [[Rcpp::export(rng = false)]]
int widest_simd_cpp() { return static_cast<int>(causalmine::widest_simd()); }
