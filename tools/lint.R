# Runs lintr on the files named. tools/lint calls it.

# lintr looks names up in the loaded package, so it must be the one in this checkout.
suppressWarnings(suppressMessages(pkgload::load_all(compile = FALSE, quiet = TRUE)))

# lintr does not follow source(), so it is told what the scripts that `file` sources define.
sourced_names <- function(file) {
  if (!endsWith(file, ".R")) {
    return(character())
  }
  calls <- Filter(is.call, as.list(parse(file, keep.source = FALSE)))
  operands <- function(name) {
    lapply(Filter(function(call) identical(call[[1L]], as.name(name)), calls), `[[`, 2L)
  }
  scripts <- Filter(file.exists, as.character(Filter(is.character, operands("source"))))
  c(as.character(Filter(is.name, operands("<-"))), unlist(lapply(scripts, sourced_names)))
}

count_lints <- function(file) {
  names <- unique(sourced_names(file))
  stubs <- stats::setNames(rep(list(function(...) NULL), length(names)), names)
  attach(stubs, name = "sourced", warn.conflicts = FALSE)
  on.exit(detach("sourced"))
  lints <- as.data.frame(lintr::lint(file))
  cat(sprintf("%s:%d: %s [%s]\n", file, lints$line_number, lints$message, lints$linter), sep = "")
  nrow(lints)
}

found <- sum(vapply(commandArgs(trailingOnly = TRUE), count_lints, 0L))
quit(status = as.integer(found > 0L))
