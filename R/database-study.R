#' Rules from databases and Spark
#'
#' [car()] takes a dbplyr lazy table in place of a data frame. The engine filters, bins and groups
#' the rows, and only the distinct patterns with their counts come to R. The rules equal those from
#' the collected data frame, and counts are exact up to 2^53. SQLite, DuckDB and Spark (through
#' sparklyr) are tested.
#'
#' @section Formula and weights:
#' dbplyr translates computed terms such as `I(cost > 500)`, and R applies a `factor()` around a
#' term afterwards. `weights` names a column of counts. Values in the table are never written into
#' SQL, and are cleaned in R as [causalmine-data] describes.
#'
#' @section Cost:
#' The table is read a few times, and about four more times for each numeric column, so it must
#' give the same rows each time. Store a slow or random query first with `dplyr::compute()`.
#'
#' A numeric column has up to 200 levels as a control, and one of whole numbers that repeat has a
#' level for each, so a few of them make many patterns.
#' The patterns are counted first, and more than the option `causalmine.max_patterns` is an error.
#' By default that is 50 million divided by the number of columns, which takes about 1 GB.
#'
#' @section Results:
#' A result keeps the patterns and no connection. [car_matches()] therefore returns patterns with
#' their weights, and each number in them is the least value of its bin.
#'
#' @examplesIf all(vapply(c("dbplyr", "RSQLite"), requireNamespace, NA, quietly = TRUE))
#' connection <- DBI::dbConnect(RSQLite::SQLite(), ":memory:")
#' DBI::dbWriteTable(connection, "titanic", as.data.frame(Titanic))
#' car(Survived ~ ., dplyr::tbl(connection, "titanic"), weights = Freq)
#' DBI::dbDisconnect(connection)
#' @name causalmine-databases
NULL

# As new_study(), with the distinct patterns for data.
new_database_study <- function(formula, data, weights, design, threads) {
  for (package in c("DBI", "dbplyr", "dplyr")) require_package(package, "to read a lazy table")
  names <- column_names(colnames(data), length(colnames(data)))
  weight <- weight_in_database(weights, names)
  terms <- read_rule_formula(formula, names, count_columns(weight))
  plan <- plan_study(terms, names, design)
  controls <- setdiff(plan$roles$name, names(terms$predictors))
  terms <- c(terms$outcome, terms$predictors, sapply(controls, as_symbol, simplify = FALSE))

  source <- database_source(data, terms, weight, environment(formula))
  reject_mixed_storage(source)
  cohort <- read_database_outcome(source, plan$outcome, threads)
  numeric <- Filter(
    function(label) is_on_scale(source$sample[[label]]) && !source$categorical[[label]],
    plan$roles$name
  )
  bins <- sapply(numeric, function(label) {
    bin_in_database(source, label, cohort, plan, threads)
  }, simplify = FALSE)
  patterns <- fetch_patterns(source, names(terms), cohort, bins)
  c(patterns, list(binnings = lapply(Filter(Negate(is.null), bins), `[[`, "binning")), plan)
}

weight_in_database <- function(weights, names) {
  if (any(as_utf8(all.vars(weights$expression)) %in% names)) {
    return(weights$expression)
  }
  if (!is.null(evaluate_weights(weights, list()))) {
    abort("bad_weights", "`weights` must name a column, since a lazy table has no row order.")
  }
}

# SQLite lets text, such as the blanks of an imported file, stand in a numeric column, and then
# computes with it as zero.
reject_mixed_storage <- function(source) {
  numeric <- source$alias[vapply(source$sample, is_on_scale, NA)]
  if (!inherits(source$connection, "SQLiteConnection") || length(numeric) == 0L) {
    return(invisible())
  }
  tests <- sprintf("MAX(TYPEOF(%s) IN ('text', 'blob'))", numeric)
  mixed <- unlist(fetch(source, "SELECT ", toString(tests), " FROM ", source$from)) %in% 1L
  if (any(mixed)) {
    reject_column(
      names(numeric)[mixed][1L], "holds both numbers and text. Set the text to NULL, as ",
      "mutate(x = na_if(x, \"\")) does for blanks."
    )
  }
}

# The rows that count: the SQL for their outcome (`alias`), their `weight` and `where` they are,
# and the `blank` outcomes, which only R can tell are missing.
read_database_outcome <- function(source, label, threads) {
  alias <- source$alias[[label]]
  weight <- "1e0"
  where <- paste("WHERE", alias, "IS NOT NULL")
  if ("(weights)" %in% names(source$alias)) {
    weight <- checked_weight(source)
    where <- paste(where, "AND", weight, "> 0")
  }
  # More values than this are refused below, so there is no need to see them all.
  classes <- fetch(
    source, "SELECT ", alias, " AS y, SUM(", weight, ") AS n FROM ", source$from, " ", where,
    " GROUP BY ", alias, " LIMIT 10000"
  )
  outcome <- new_frame(list(source$restore[[label]](classes$y)), label, nrow(classes))
  column <- suppressMessages(read_columns(outcome, threads, as.double(classes$n)))[[1L]]
  blank <- classes$y[is.na(as_classes(column)$values)]
  list(alias = alias, weight = weight, where = where, blank = blank)
}

checked_weight <- function(source) {
  if (!is.numeric(source$sample[["(weights)"]])) {
    abort("bad_weights", "`weights` must be a column of numbers.")
  }
  weight <- paste0("(", source$alias[["(weights)"]], " * 1e0)")
  bad <- fetch(source, sprintf(
    "SELECT %1$s FROM %2$s WHERE %1$s IS NULL OR %1$s < 0 OR %1$s > 9e15 OR %1$s <> ROUND(%1$s)",
    weight, source$from
  ), " LIMIT 1")[[1L]]
  if (length(bad) > 0L) {
    abort(
      "bad_weights", "`weights` must be whole numbers, zero or more, but one is ", bad,
      ". A weight counts how often its row was seen."
    )
  }
  weight
}
