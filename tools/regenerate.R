# Rewrites every generated file: the Rcpp glue, the object list, NAMESPACE and man/.
# Run it from the package root.

write_object_list <- function(makevars = "src/Makevars") {
  lines <- readLines(makevars)
  preamble <- lines[seq_len(grep("regenerate.R", lines, fixed = TRUE))]
  sources <- sort(list.files("src", "[.]cpp$", recursive = TRUE), method = "radix")
  objects <- paste0("  ", sub("cpp$", "o", sources), collapse = " \\\n")
  writeLines(c(preamble, "OBJECTS = \\", objects), makevars)
}

Rcpp::compileAttributes()
write_object_list()
if (!"--no-docs" %in% commandArgs(trailingOnly = TRUE)) {
  suppressPackageStartupMessages(roxygen2::roxygenise(load_code = "source"))
}
