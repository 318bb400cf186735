# How near the hot kernels run to the machine's limits.
#   Rscript bench/kernels.R

config <- function(name) {
  system2(file.path(R.home("bin"), "R"), c("CMD", "config", name), stdout = TRUE)
}
program <- tempfile()
parts <- c("rules", "graph", "linalg", "random", "runtime", "stats")
sources <- c("bench/kernels.cpp", Sys.glob(file.path("src/core", parts, "*.cpp")))
build <- c(config("CXX17"), config("CXX17STD"), "-O2 -Isrc", sources, "-o", shQuote(program))
stopifnot(system(paste(build, collapse = " ")) == 0L, system2(program) == 0L)
