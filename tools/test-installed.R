# Runs the tests on the causalmine that is already installed.
# Usage, from the package root: Rscript tools/test-installed.R [FILTER]

Sys.setenv(NOT_CRAN = "true")
filter <- commandArgs(trailingOnly = TRUE)
results <- as.data.frame(testthat::test_dir(
  "tests/testthat",
  filter = if (length(filter) > 0L) filter[1L], reporter = "check", stop_on_failure = FALSE,
  package = "causalmine", load_package = "installed"
))
failed <- results$failed > 0L | results$error
skipped <- results$skipped & !failed
passed <- !failed & !skipped
cat(sprintf("%d passed, %d failed, %d skipped\n", sum(passed), sum(failed), sum(skipped)))
quit(status = as.integer(any(failed)))
