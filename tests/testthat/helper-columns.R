read_one <- function(x, ...) {
  frame <- structure(list(x = x), class = "data.frame", row.names = seq_len(NROW(x)))
  read_columns(frame, threads = 2L, ...)$x
}

labels_of <- function(column) column$levels[column$values]

# The column, after a message that names it and matches `pattern`.
read_with_alert <- function(x, pattern) {
  column <- NULL
  testthat::expect_message(
    column <- read_one(x), paste0("`x`.*", pattern),
    class = "causalmine_data"
  )
  column
}

expect_refused <- function(x, pattern) {
  testthat::expect_error(read_one(x), paste0("`x`.*", pattern), class = "causalmine_error")
}
