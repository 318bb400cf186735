# The outcome of a search for rules in a lazy table.

# The source without the rows in which any of the terms is missing.
with_observed <- function(source, labels) {
  tests <- lapply(unname(labels), function(label) {
    x <- as.name(source$alias[[label]])
    bquote(!is.na(.(if (is_plain_double(source$sample[[label]])) without_nan(x) else x)))
  })
  source$table <- with_verb(source$table, dplyr::filter, tests)
  source
}

# Returns whether the outcome `is_summed` by the engine, as plain measurements are, and the `table`
# without blank outcomes, which only R can tell.
read_database_outcome <- function(source, label, threads) {
  alias <- source$alias[[label]]
  read <- function(values, weights = NULL) {
    frame <- new_frame(list(source$restore[[label]](values)), label, length(values))
    suppressMessages(read_columns(frame, threads, weights))[[1L]]
  }
  is_number <- is_numeric_term(source, label) && number_source(source$sample[[label]]) == "number"
  # The first rows mostly settle it, and spare the engine a group for each value.
  column <- if (is_number) read(first_rows(source$table, alias)[[1L]])
  if (!is_number || !is_measurement(column)) {
    counts <- list(n = total_of(quote(w)))
    classes <- summarise_by(source$table, alias, counts, text_aliases(source, label))
    classes <- fetch(utils::head(classes, most_levels))
    column <- read(classes[[alias]], as.double(classes$n))
  }
  if (is_number && is_measurement(column)) {
    show_alerts(stats::setNames(list(column), label))
    return(list(table = source$table, is_summed = TRUE))
  }
  if (!is_measurement(column)) column <- as_classes(column)
  blank <- as.vector(classes[[alias]][is.na(column$values)])
  tests <- if (length(blank) > 0L) list(bquote(!.(as.name(alias)) %in% .(blank)))
  list(table = with_verb(source$table, dplyr::filter, tests), is_summed = FALSE)
}

# As fetch_patterns(), with two rows for each pattern of the other terms, which between them have
# its count and the mean and variance of its `outcome`.
fetch_summed_patterns <- function(source, outcome, bins) {
  y <- as_double_call(as.name(source$alias[[outcome]]))
  totals <- list(n = total_of(quote(w)), sum = total_of(bquote(w * .(y))))
  totals <- lapply(fetch(summarise_by(source$table, character(), totals)), as.double)
  centre <- totals$sum / totals$n
  if (!is.finite(centre^2)) reject_huge_outcome(outcome)
  # Squares about zero would cancel where the mean is far from it.
  deviation <- bquote((.(y) - .(dbplyr::sql(paste0("(", sql_double(centre), ")")))))
  patterns <- fetch_patterns(source, setdiff(names(source$alias), outcome), bins, list(
    first = total_of(bquote(w * .(deviation))),
    second = total_of(bquote(w * .(deviation) * .(deviation)))
  ))
  count <- patterns$weights
  mean <- patterns$sums$first / count
  spread <- sqrt(pmax(0, patterns$sums$second / count - mean^2)) * (count > 1)
  low <- floor(count / 2)
  high <- count - low
  values <- centre + c(mean - spread * sqrt(high / low), mean + spread * sqrt(low / high))
  weights <- c(low, high)
  rows <- rep(seq_along(count), 2L)[weights > 0]
  vectors <- c(list(values[weights > 0]), take(patterns$data, rows))
  list(
    data = new_frame(vectors, c(outcome, names(patterns$data)), length(rows)),
    weights = weights[weights > 0]
  )
}
