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
Sys.setenv(R_LIBS = paste(.libPaths(), collapse = .Platform$path.sep))

source("tools/test-installed.R")
