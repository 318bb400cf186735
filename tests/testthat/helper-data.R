# The path of a public data file that does not ship with the package, or a skip that says why.
public_data_path <- function(file) {
  default <- testthat::test_path("..", "..", "..", "shared", "data")
  path <- file.path(Sys.getenv("CAUSALMINE_DATA", default), file)
  testthat::skip_if_not(file.exists(path), paste(file, "is not in the folder CAUSALMINE_DATA"))
  path
}

read_public_data <- function(name, ...) {
  utils::read.csv(public_data_path(paste0(name, ".csv.gz")), check.names = FALSE, ...)
}
