#' Rules and graphs from databases and Spark
#'
#' [car()] takes a dbplyr lazy table in place of a data frame. The engine filters, bins and groups
#' the rows, and only the distinct patterns with their counts come to R. The rules equal those from
#' the collected data frame, and counts are exact up to 2^53. SQLite, DuckDB, PostgreSQL, MariaDB
#' and Spark (through sparklyr) are tested. On other engines, text is grouped by its collation,
#' which may ignore case.
#'
#' @section Formula and weights:
#' dbplyr translates computed terms such as `I(cost > 500)`, and R applies a `factor()` around a
#' term afterwards. `/`, `%/%`, `%%`, `%in%`, `round()`, `trunc()` and `as.integer()` have R's
#' meaning, except in a division by zero. All else has the engine's, as does whatever `mutate()` and
#' `filter()` did before. It is an error if R and the engine disagree on a term in the first 1,000
#' rows; terms that use other rows, such as `I(x > mean(x))`, are not compared.
#'
#' `weights` names a column of counts. Values are cleaned in R as [causalmine-data] describes.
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
  names <- lazy_names(data)
  weight <- weight_in_database(weights, names)
  terms <- read_rule_formula(formula, names, count_columns(weight))
  plan <- plan_study(terms, names, design)
  controls <- setdiff(plan$roles$name, names(terms$predictors))
  terms <- c(terms$outcome, terms$predictors, sapply(controls, as_symbol, simplify = FALSE))

  source <- database_source(data, terms, weight, environment(formula))
  source <- with_observed_outcome(source, plan$outcome, threads)
  numeric <- Filter(function(label) is_numeric_term(source, label), plan$roles$name)
  bins <- sapply(numeric, bin_in_database, source = source, plan, threads, simplify = FALSE)
  patterns <- fetch_patterns(source, names(terms), bins)
  binnings <- lapply(Filter(Negate(is.null), bins), `[[`, "binning")
  c(patterns[c("data", "weights")], list(binnings = binnings), plan)
}

# The source without the rows that have no outcome. Only R can tell which values are blank.
with_observed_outcome <- function(source, label, threads) {
  alias <- source$alias[[label]]
  y <- as.name(alias)
  keep <- function(test) with_verb(source$table, dplyr::filter, list(test))
  is_double <- is_plain_double(source$sample[[label]])
  source$table <- keep(bquote(!is.na(.(if (is_double) without_nan(y) else y))))
  counts <- list(n = total_of(quote(w)))
  # More values than this are refused below, so there is no need to see them all.
  classes <- summarise_by(source$table, alias, counts, text_aliases(source, label))
  classes <- fetch(utils::head(classes, 10000L))
  outcome <- new_frame(list(source$restore[[label]](classes[[alias]])), label, nrow(classes))
  column <- suppressMessages(read_columns(outcome, threads, as.double(classes$n)))[[1L]]
  blank <- classes[[alias]][is.na(as_classes(column)$values)]
  if (length(blank) > 0L) source$table <- keep(bquote(!.(y) %in% .(as.vector(blank))))
  source
}
