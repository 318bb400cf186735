# Rewrites every generated file: the Rcpp glue, the object list, NAMESPACE and man/.
# Run it from the package root.

write_object_list <- function(makevars = "src/Makevars") {
  lines <- readLines(makevars)
  preamble <- lines[seq_len(grep("regenerate.R", lines, fixed = TRUE))]
  sources <- sort(list.files("src", "[.]cpp$", recursive = TRUE), method = "radix")
  objects <- paste0("  ", sub("cpp$", "o", sources), collapse = " \\\n")
  writeLines(c(preamble, "OBJECTS = \\", objects), makevars)
}

# The glue passes no Eigen type, and Eigen's headers would only add build time, size and warnings.
write_glue <- function(glue = "src/RcppExports.cpp") {
  Rcpp::compileAttributes()
  writeLines(grep("<RcppEigen.h>", readLines(glue), value = TRUE, invert = TRUE), glue)
}

write_glue()
write_object_list()
if (!"--no-docs" %in% commandArgs(trailingOnly = TRUE)) {
  suppressPackageStartupMessages(roxygen2::roxygenise(load_code = "source"))
}
