# Installs what is missing, builds this checkout into a temporary library and runs the tests.
# Usage, from the package root: Rscript tools/test.R [FILTER]
# Tests against a suggested package run where it is installed or apt-get has it, and skip elsewhere.

source("tools/install.R")
install_binaries(described(c("Imports", "LinkingTo", "Suggests")))
install_missing(c("testthat", "withr"))

temporary <- tempfile("library")
dir.create(temporary)
install_checkout(temporary)
.libPaths(c(temporary, .libPaths()))
# Tests start other R processes, which must find the same build.
Sys.setenv(R_LIBS = paste(.libPaths(), collapse = .Platform$path.sep), NOT_CRAN = "true")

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
