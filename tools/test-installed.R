# Runs the tests on the causalmine that is already installed.
# Usage, from the package root: Rscript tools/test-installed.R [FILTER]

Sys.setenv(NOT_CRAN = "true")
filter <- commandArgs(trailingOnly = TRUE)
results <- testthat::test_dir(
  "tests/testthat",
  filter = if (length(filter) > 0L) filter[1L], reporter = "check", stop_on_failure = FALSE,
  package = "causalmine", load_package = "installed"
)
tests_with <- function(classes) {
  vapply(results, function(test) any(vapply(test$results, inherits, NA, classes)), NA)
}
failed <- tests_with(c("expectation_failure", "expectation_error"))
skipped <- tests_with("expectation_skip") & !failed
passed <- !failed & !skipped
cat(sprintf("%d passed, %d failed, %d skipped\n", sum(passed), sum(failed), sum(skipped)))
quit(status = as.integer(any(failed)))
