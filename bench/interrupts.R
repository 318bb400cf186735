# How long after Ctrl-C each kind of job stops, when it is sent at several points of the run.
#   Rscript bench/interrupts.R [--after=0.1,0.3,0.6,1.5,3]

source("bench/common.R")
source("tests/testthat/helper-robust.R")

set.seed(1)
cases <- simulate_rules(1e6, 30L, levels = 2:6)$data
tall <- simulate_copula(30000L, 30L, degree = 3, unordered = 0.1, missing = 0.05)$data
wide <- simulate_copula(3000L, 1500L, degree = 4, missing = 0.05)$data
continuous <- simulate_copula(2000L, 400L, degree = 5, binary = 0, ordinal = 0)$data
long <- data.frame(a = stats::rnorm(1e7), b = stats::rnorm(1e7))

calls <- alist(
  car(y ~ ., cases), car(y ~ ., cases, "paired"), copula_pc(tall), rank_pc(wide),
  rank_pc(wide[1:150], method = "kendall"), stable_copula_pc(continuous), copula_boss(continuous),
  copula_fit(wide), rank_pc(long, method = "kendall")
)
after <- setting("after", c(0.1, 0.3, 0.6, 1.5, 3))

waits <- lapply(calls, function(call) {
  delays <- vapply(after, function(seconds) {
    seconds_to_stop(suppressWarnings(suppressMessages(eval(call))), seconds)
  }, 0)
  data.frame(
    Call = paste0("`", deparse1(call), "`"), `Times stopped` = sum(!is.na(delays)),
    `Longest wait` = max(0, delays, na.rm = TRUE),
    check.names = FALSE
  )
})
show_table(do.call(rbind, waits), "Seconds from Ctrl-C to the prompt")
