# The database tests run on SQLite, or on the engine that tools/check-engines connects to.
# That script sets the option to a list of a `connection` and a function to `copy` a frame there.

test_engine <- function(frame = parent.frame()) {
  testthat::skip_if_not_installed("dbplyr")
  engine <- getOption("causalmine.test_engine")
  if (!is.null(engine)) {
    return(engine)
  }
  testthat::skip_if_not_installed("RSQLite")
  connection <- DBI::dbConnect(RSQLite::SQLite(), ":memory:", extended_types = TRUE)
  withr::defer(DBI::dbDisconnect(connection), frame)
  list(connection = connection, copy = function(data, name) {
    DBI::dbWriteTable(connection, name, data, overwrite = TRUE)
  })
}

lazy_table <- function(data, frame = parent.frame()) {
  engine <- test_engine(frame)
  engine$copy(data, "rows")
  dplyr::tbl(engine$connection, "rows")
}

# Age confounds a drug's effect, and the pill has none.
claims <- function(rows) {
  age <- stats::rnorm(rows, 50, 12)
  drug <- stats::runif(rows) < stats::plogis((age - 50) / 10)
  risk <- stats::plogis((age - 50) / 8 - 1.2 * drug)
  data.frame(
    age = age, drug = ifelse(drug, "given", "none"),
    pill = sample(c("red", "blue", NA), rows, replace = TRUE),
    stroke = ifelse(stats::runif(rows) < risk, "yes", "no")
  )
}

# Every candidate's counts, test and verdict must be those from the collected rows.
expect_same_as_collected <- function(formula, table, ...) {
  candidates <- function(data) {
    set.seed(1)
    found <- car_candidates(suppressMessages(car(formula, data, ...)))
    # Mirrored rules tie, so rounding decides their order.
    as.list(found[order(found$lhs, found$rhs), ])[names(found)]
  }
  expected <- candidates(dplyr::collect(table))
  testthat::expect_gt(length(expected$lhs), 0L)
  testthat::expect_equal(candidates(table), expected, tolerance = 1e-6)
}
