# How near the hot kernels of car() run to the machine's limits, on a million rows of 32 columns.
#   Rscript bench/rules-kernels.R

config <- function(name) {
  system2(file.path(R.home("bin"), "R"), c("CMD", "config", name), stdout = TRUE)
}
program <- tempfile()
sources <- c(
  "bench/rules-kernels.cpp", Sys.glob("src/core/rules/*.cpp"), "src/core/runtime/context.cpp",
  "src/core/stats/distributions.cpp"
)
build <- c(config("CXX17"), config("CXX17STD"), "-O2 -Isrc", sources, "-o", shQuote(program))
stopifnot(system(paste(build, collapse = " ")) == 0L, system2(program) == 0L)
