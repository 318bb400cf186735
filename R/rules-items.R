# From a study's columns to the codes that the core mines, and the labels of their items.

most_classes <- 50L
most_levels <- 65535L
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

code_variables <- function(frame, weights, study, threads) {
  columns <- reject_identifiers(read_columns(frame, threads, weights))
  columns <- Filter(function(column) column$type != "empty", columns)
  numeric <- vapply(columns, function(column) column$type == "number", NA)
  uncuttable <- intersect(names(study$breaks), names(columns)[!numeric])
  if (length(uncuttable) > 0L) {
    abort("bad_argument", "`breaks` names ", quote_names(uncuttable), ", which holds no numbers.")
  }
  binnings <- study$binnings
  unbinned <- setdiff(names(columns)[numeric], names(binnings))
  binnings <- c(
    binnings, bin_columns(columns[unbinned], weights, study$breaks, study$bins, threads)
  )
  variables <- Map(describe_variable, columns, binnings[match(names(columns), names(binnings))])
  codes <- pack_codes_cpp(
    lapply(columns, `[[`, "values"), lapply(variables, function(x) as.double(x$lowest)),
    vapply(variables, function(x) length(x$item_of_level), 0L), runtime_options(threads)
  )
  Map(function(variable, codes) c(variable, list(codes = codes)), variables, codes)
}

# A binning for each numeric column, which depends on its weighted distribution alone. Its level i
# holds `lowest[i] <= x < lowest[i + 1]`; see src/core/rules/binning.h for the rest.
bin_columns <- function(columns, weights, breaks, bins, threads) {
  edges <- lapply(as.list(breaks)[match(names(columns), names(breaks))], as.double)
  binnings <- choose_bins_cpp(
    lapply(columns, `[[`, "values"), weights, edges, max(0L, bins), runtime_options(threads)
  )
  stats::setNames(
    Map(function(binning, edges) c(binning, given = length(edges) > 0L), binnings, edges),
    names(columns)
  )
}

describe_variable <- function(column, binning) {
  about <- list(numeric = column$type == "number", source = column$source, notes = column$notes)
  if (about$numeric) {
    return(c(about, column["units"], binning[names(binning) != "probes"]))
  }
  if (length(column$levels) > most_levels) {
    abort(
      "limit", "Column `", column$name, "` has ", length(column$levels),
      " values, and the limit is ",
      most_levels, ". Group them, or drop the column."
    )
  }
  c(about, list(item_of_level = seq_along(column$levels) - 1L, levels = column$levels))
}
