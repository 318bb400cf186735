# From a study's columns to the codes that the core mines, and the labels of their items.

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
    variables = variables, exposure = roles$exposure, control = roles$control, tier = roles$tier,
    controls_of_tier = lapply(study$graph$controls, function(set) which(names(variables) %in% set))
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

# The weight in each of the groups 1 to `count`.
sum_by <- function(groups, count, weights = NULL) {
  if (is.null(weights)) {
    return(as.double(tabulate(groups, count)))
  }
  as.vector(rowsum(c(weights, numeric(count)), c(groups, seq_len(count))))
}
