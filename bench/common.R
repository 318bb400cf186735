# Shared by the benchmark scripts, which run from the package root on the installed package.

library(causalmine)

read_public_data <- function(name, ...) {
  folder <- Sys.getenv("CAUSALMINE_DATA", "../shared/data")
  path <- Sys.glob(file.path(folder, paste0(name, ".csv*")))
  if (length(path) == 0L) {
    message("Skipped: ", name, " is not in ", folder, " (set CAUSALMINE_DATA).")
    return(NULL)
  }
  utils::read.csv(path, check.names = FALSE, ...)
}

# The median wall time of `call`, repeated until `budget` seconds or `most` runs are spent.
seconds <- function(call, budget = 1, most = 25L) {
  call <- substitute(call)
  frame <- parent.frame()
  times <- numeric()
  while (length(times) < most && sum(times) < budget) {
    start <- Sys.time()
    eval(call, frame)
    times <- c(times, as.numeric(Sys.time() - start, units = "secs"))
  }
  stats::median(times)
}

# The value of `--name=value` on the command line, in the type of `default`.
setting <- function(name, default) {
  prefix <- paste0("^--", name, "=")
  given <- grep(prefix, commandArgs(trailingOnly = TRUE), value = TRUE)
  if (length(given) == 0L) {
    return(default)
  }
  methods::as(strsplit(sub(prefix, "", given[1L]), ",")[[1L]], class(default))
}

# Prints a data frame as the Markdown table that the docs hold.
show_table <- function(table, title) {
  cat("\n### ", title, "\n\n", sep = "")
  table[] <- lapply(table, function(x) if (is.double(x)) as.character(signif(x, 3L)) else x)
  withr::local_options(knitr.kable.NA = "")
  writeLines(knitr::kable(table, format = "pipe", row.names = FALSE))
}

# Calls `fun(...)` in the R that CAUSALMINE_PEER_RSCRIPT names, for peers that need a newer R.
# `fun` sees its arguments and this file's `seconds()`, nothing else. Past `timeout` seconds, if
# that is not 0, the result is NA.
in_peer_r <- function(fun, ..., timeout = 0) {
  exchange <- tempfile()
  on.exit(unlink(exchange))
  environment(fun) <- list2env(list(seconds = seconds), parent = globalenv())
  saveRDS(list(fun = fun, args = list(...)), exchange, compress = FALSE)
  script <- "f <- commandArgs(TRUE); job <- readRDS(f); saveRDS(do.call(job$fun, job$args), f)"
  status <- system2(
    Sys.getenv("CAUSALMINE_PEER_RSCRIPT", "Rscript"), c("-e", shQuote(script), exchange),
    env = paste0(c("R_HOME", "R_LIBS", "R_LIBS_SITE", "R_LIBS_USER", "LD_LIBRARY_PATH"), "="),
    timeout = timeout
  )
  stopifnot(status %in% c(0L, 124L))
  if (status == 0L) readRDS(exchange) else NA_real_
}
