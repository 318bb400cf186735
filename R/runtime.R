#' Arguments that every computation shares
#'
#' @param threads A whole number, the most threads to use. It does not change the result.
#' @name shared-arguments
#' @keywords internal
NULL

simd_levels <- c("portable", "avx2", "avx512")

# What `run_job()` in src/host.h needs to run a computation.
runtime_options <- function(threads) {
  simd <- check_choice(getOption("causalmine.simd", "avx512"), simd_levels, "causalmine.simd")
  progress <- check_flag(getOption("causalmine.progress", interactive()), "causalmine.progress")
  threads <- check_count(threads, max = 1024L)
  # RcppParallel would complain of any other back end through R, and from a thread that is not R's.
  backends <- c("tinythread", if (.Platform$OS.type == "unix") "tbb")
  list(
    threads = if (Sys.getenv("RCPP_PARALLEL_BACKEND", backends[1L]) %in% backends) threads else 1L,
    simd = match(simd, simd_levels) - 1L,
    report = if (progress) report_progress
  )
}

available_simd <- function() simd_levels[seq_len(widest_simd_cpp() + 1L)]

# An empty phase clears the line.
report_progress <- function(phase, share) {
  line <- if (nzchar(phase)) sprintf("%s: %.0f%%", phase, 100 * share) else ""
  message("\r", formatC(line, width = -60L), "\r", appendLF = FALSE)
}

# One key per call from R's generator, so that set.seed() governs every stream of the core.
draw_key <- function() sum(floor(stats::runif(2L) * 2^26) * c(2^26, 1))
