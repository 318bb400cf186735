# From data to the model that the searches and the test read: see src/core/copula/model.h.

# The rows that were seen, their frequency `weights` (NULL for once each), and their sum in `cases`.
weighted_frame <- function(data, weights, argument = "data") {
  table <- as_data_table(data, argument)
  frame <- table$frame
  if (!is.null(weights) && !is.null(table$weights)) {
    abort("bad_weights", "A table holds its own counts, so it takes no `weights`.")
  }
  if (is.character(weights) && length(weights) == 1L) {
    column <- match_columns(weights, names(frame), "weights")
    weights <- frame[[column]]
    frame <- frame[-column]
  }
  weights <- if (is.null(weights)) table$weights else read_weights(weights, nrow(frame))
  if (any(weights == 0)) {
    frame <- frame[weights > 0, , drop = FALSE]
    weights <- weights[weights > 0]
  }
  cases <- if (is.null(weights)) nrow(frame) else sum(weights)
  check_search_size(cases, ncol(frame))
  list(frame = frame, weights = if (any(weights != 1)) weights, cases = cases)
}

read_copula_columns <- function(table, threads) {
  weights <- table$weights
  columns <- reject_identifiers(read_columns(table$frame, threads, weights))
  seen_in <- function(column) !is.na(column$values)
  if (!is.null(weights)) weights <- weights[Reduce(`|`, lapply(columns, seen_in))]
  columns <- drop_empty_rows(columns)
  variables <- screen_columns(columns, threads)
  kept <- which(is.na(variables$left_out))
  if (length(kept) == 0L) {
    abort("bad_data", "No column has two distinct values, so there is nothing to fit.")
  }
  warn_of_unmet_pairs(columns[kept], variables$observed[kept])
  if (!is.null(weights)) {
    variables$observed <- vapply(unname(columns), function(x) sum(weights[seen_in(x)]), 0)
  }
  # Working in the order of the names keeps the order of the columns out of the result.
  places <- kept[order(variables$name[kept], method = "radix")]
  inputs <- list(
    values = lapply(columns[places], `[[`, "values"),
    unordered = variables$type[places] == "unordered", weights = weights
  )
  n <- if (is.null(weights)) length(inputs$values[[1L]]) else sum(weights)
  check_search_size(n, nrow(variables))
  list(inputs = inputs, variables = variables, places = places, n = n)
}

# The arguments of copula_fit(), where they were given, also set the run that imputes. Its stream is
# fixed, as that of the restarts is, so one table has one graph.
plan_imputations <- function(read, chains = NULL, warmup = NULL, draws = NULL, max_sweeps = NULL,
                             ...) {
  check_dots_empty(...)
  variables <- take(read$variables, read$places)
  slots <- sum(ifelse(read$inputs$unordered, pmin(variables$levels, 50L) - 1L, 1L))
  cells <- length(read$inputs$values[[1L]]) * as.double(slots)
  if (is.null(chains)) chains <- 2L
  if (is.null(warmup)) warmup <- 30L
  if (is.null(max_sweeps)) {
    max_sweeps <- if (is.null(draws)) max(128, min(4096, 4e8 %/% cells)) else 0L
  }
  # With many rows the posterior is narrow beside what an edge must show.
  if (is.null(draws)) draws <- max(32, min(128, 4e6 %/% cells))
  chains <- check_count(chains, max = 64L)
  affordable <- max(4, min(256, 1e8 / slots^2) %/% chains)
  list(
    chains = chains, warmup = check_count(warmup, min = 0L),
    draws = min(check_count(draws, min = 4L), affordable),
    max_sweeps = check_count(max_sweeps, min = 0L), key = 0
  )
}

# A list of `variables`, `n` and `model`, whose nodes are the searched variables in their own order.
prepare_searches <- function(read, threads, run) {
  model <- copula_model_cpp(read$inputs, run, runtime_options(threads))
  back <- order(read$places)
  node <- order(back) - 1L
  model$nodes <- take(model$nodes, back)
  model$nodes$bent <- lapply(model$nodes$bent, function(bent) node[bent + 1L])
  model$columns <- model$columns[back]
  variables <- add_readings(read$variables, model, model$pooled[back])
  model$pooled <- NULL
  list(variables = variables, n = read$n, model = model)
}

add_readings <- function(variables, model, pooled) {
  kept <- is.na(variables$left_out)
  read_as <- vapply(model$columns, `[[`, "", "kind")
  levels <- lengths(lapply(model$columns, `[[`, "counts"))
  added <- unclass(variables)
  added$read_as <- added$acts_by <- rep(NA_character_, length(kept))
  added$read_as[kept] <- read_as
  added$acts_by[kept] <- ifelse(model$nodes$by_scale | read_as == "continuous", "scale", "category")
  added$acts_by[kept][model$nodes$undecided] <- "either"
  added$levels[kept] <- ifelse(read_as %in% c("continuous", "tied"), NA, levels)
  noted <- which(kept)[pooled > 0L]
  note <- vapply(pooled[pooled > 0L], count_of, "", "rare level")
  added$notes[noted] <- trimws(paste0(added$notes[noted], " Pooled ", note, "."))
  list2DF(added)
}
