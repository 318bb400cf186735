# From a study's columns to the codes that the core mines, and the labels of their items.

most_classes <- 50L
most_numeric_classes <- 10L

# Reading takes four bytes a cell and the codes one, so tall data is read a few columns at a time.
cells_per_batch <- 2e7

# Returns what read_input() in src/bind_rules.cpp takes, with `rows`, the rows of the data in use.
code_study <- function(study, threads) {
  coded <- code_outcome(study, threads)
  names <- study$roles$name
  per_batch <- max(threads, cells_per_batch %/% length(coded$rows))
  batches <- split(names, (seq_along(names) - 1L) %/% per_batch)
  variables <- do.call(c, lapply(unname(batches), function(batch) {
    # R would let the earlier batches pile up to a share of the data's size.
    if (length(batches) > 2L) gc(full = FALSE)
    code_variables(take_rows(study$data[batch], coded$rows), coded$weights, study, threads)
  }))
  roles <- study$roles[match(names(variables), names), ]
  c(coded, list(
    variables = variables, exposure = roles$exposure, control = roles$control, tier = roles$tier
  ))
}

take_rows <- function(frame, rows) {
  if (length(rows) == nrow(frame)) {
    return(frame)
  }
  # `[` drops the value labels of a survey column unless haven is loaded.
  new_frame(lapply(frame, function(x) {
    taken <- if (length(dim(x)) == 2L) x[rows, , drop = FALSE] else x[rows]
    if (is_labelled(x)) mostattributes(taken) <- attributes(x)
    taken
  }), names(frame), length(rows))
}

# Rows without weight or without an outcome must not even shape the levels and bins.
code_outcome <- function(study, threads) {
  rows <- if (is.null(study$weights)) seq_len(nrow(study$data)) else which(study$weights > 0)
  frame <- take_rows(study$data[study$outcome], rows)
  column <- as_classes(read_columns(frame, threads, study$weights[rows])[[1L]])
  if (anyNA(column$values)) {
    rows <- rows[!is.na(column$values)]
    column$values <- column$values[!is.na(column$values)]
  }
  weights <- study$weights[rows]
  list(
    outcome = as.raw(column$values), classes = column$levels, rows = rows, weights = weights,
    rhs = item_labels(study$outcome, value_conditions(column$levels)),
    class_total = sum_by(column$values, length(column$levels), weights)
  )
}

# The weight in each of the groups 1 to `count`.
sum_by <- function(groups, count, weights = NULL) {
  if (is.null(weights)) {
    return(as.double(tabulate(groups, count)))
  }
  as.vector(rowsum(c(weights, numeric(count)), c(groups, seq_len(count))))
}

as_classes <- function(column) {
  name <- column$name
  if (column$type == "number") {
    values <- sort(unique(column$values))
    if (length(values) > most_numeric_classes ||
      (length(values) > 2L && any(values != round(values)))) {
      abort(
        "bad_outcome", "The outcome `", name, "` is continuous, and rules need classes. Cut it in ",
        "the formula, as in `I(", name, " > ", format_numbers(signif(stats::median(values), 2L)),
        ") ~ .`, or use factor() if its values are classes."
      )
    }
    column$levels <- format_values(column, values)
    column$values <- match(column$values, values)
  }
  classes <- length(column$levels)
  if (classes < 2L) {
    abort(
      "bad_outcome", "The outcome `", name, "` needs two or more classes, but has ",
      if (classes == 0L) "no observed value" else paste("only", quote_values(column$levels)),
      ". Use rows in which it varies."
    )
  }
  if (classes > most_classes) {
    abort(
      "limit", "The outcome `", name, "` has ", classes, " classes, and the limit is ",
      most_classes,
      ". Group them, or pick one as in `I(", name, " == \"", column$levels[1L], "\") ~ .`."
    )
  }
  column
}
