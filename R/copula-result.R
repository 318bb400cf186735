# What a copula fit holds.

new_copula_fit <- function(found, run, variables, places) {
  square <- function(values) matrix(values, nrow(variables), dimnames = run$dimnames[1:2])
  cor <- square(found$cor)
  pairs <- (1 - cor^2)^2 / square(found$variance)
  rows <- found$table$rows
  nodes <- take(found$nodes, order(places))
  structure(class = "copula_fit", list(
    cor = cor, draws = found$draws,
    n_eff = if (all(is.na(pairs))) rows else mean(pairs, na.rm = TRUE), n_eff_pairs = pairs,
    rhat = square(found$rhat), effective_draws = square(found$effective_draws),
    n = as.integer(rows), chains = run$chains, warmup = if (found$exact) 0L else run$warmup,
    sweeps = found$sweeps, converged = found$converged, exact = found$exact,
    variables = add_readings(variables, nodes),
    model = list(
      table = found$table, nodes = nodes, order = match(places, sort(places))[found$order + 1L] - 1L
    ),
    format_version = 1L
  ))
}

add_readings <- function(variables, nodes) {
  kept <- is.na(variables$left_out)
  read_as <- c("continuous", "binary", "ordinal", "tied", "unordered")[nodes$kind]
  acts_by <- ifelse(nodes$undecided, "either", ifelse(nodes$observed, "category", "scale"))
  variables$read_as <- variables$acts_by <- NA_character_
  variables$read_as[kept] <- read_as
  variables$acts_by[kept] <- acts_by
  variables$levels[kept] <- ifelse(read_as %in% c("continuous", "tied"), NA, nodes$levels)
  pooled <- which(kept)[nodes$pooled > 0L]
  note <- vapply(nodes$pooled[nodes$pooled > 0L], count_of, "", "rare level")
  variables$notes[pooled] <- trimws(paste0(variables$notes[pooled], " Pooled ", note, "."))
  variables
}

check_fit <- function(x, name = deparse1(substitute(x))) {
  if (!inherits(x, "copula_fit") || !is.list(x) || !is_number(x$format_version)) {
    reject_argument(name, "a result of copula_fit()", x)
  }
  if (x$format_version != 1L) {
    abort("bad_argument", "`", name, "` comes from a newer causalmine. Update the package.")
  }
  if (length(x$model$nodes$evidence) != length(searched_names(x$variables))) {
    abort("bad_argument", "`", name, "` has been altered. Make it again with copula_fit().")
  }
  x
}
