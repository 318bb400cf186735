# Seeded data frames with every kind of column and fault that users' data has.

# Each makes a column from `z`, a normal score that it shares in part with the other columns.
column_makers <- list(
  normal = identity, whole = function(z) as.integer(round(3 * z)),
  zeros = function(z) pmax(z - 1.2, 0), huge = function(z) z * 1e300, tiny = function(z) z * 1e-310,
  close = function(z) 1 + round(z) * .Machine$double.eps,
  infinite = function(z) ifelse(abs(z) > 1.3, z * Inf, z),
  not_a_number = function(z) z + 0 / (z < 1),
  flag = function(z) z > 0, rare = function(z) z > 2.2,
  constant = function(z) rep("same", length(z)),
  nothing = function(z) rep(NA, length(z)), row_number = seq_along,
  ordered = function(z) cut(z, c(-Inf, -1, 0, 1, 50, Inf), ordered_result = TRUE),
  factor = function(z) factor(round(z), c(9, 3:-3)),
  many = function(z) paste0("v", round(6 * z)),
  messy = function(z) c("Yes", "yes ", "", "no", " NO")[findInterval(z, c(-1, -0.3, 0, 1)) + 1L],
  symbols = function(z) c("a & b", "x=\"1\"", "\u732b`", "\\n'")[findInterval(z, -1:1) + 1L],
  commas = function(z) sub(".", ",", sprintf("%.1f", z), fixed = TRUE),
  date = function(z) .Date(19000 + round(100 * z)), time = function(z) .POSIXct(1e9 + z, "UTC"),
  duration = function(z) .difftime(abs(z), "days"), scaled = function(z) matrix(z),
  labelled = function(z) {
    structure(findInterval(z, -1:1), labels = c(low = 0L, mid = 1L, high = 2L, DK = 3L))
  }
)

odd_names <- c(
  "a b", "x&y", "p=q", "it's", "say \"no\"", "\u00e9t\u00e9", "\u732b", "`", "1", "a\\b", "%s",
  "{x}", "name", "from", "weights", "NA", "a -> b", "\n", strrep("long ", 40L)
)

one_of <- function(choices) choices[[sample.int(length(choices), 1L)]]

random_frame <- function() {
  rows <- one_of(c(0L, 1L, 2L, 5L, 12L, 40L, 40L, 150L, 150L, 150L, 600L, 600L))
  count <- one_of(c(1L, 2L, 3L, 4L, 5L, 6L, 9L))
  shared <- stats::rnorm(rows)
  columns <- lapply(sample(column_makers, count, replace = TRUE), function(make) {
    share <- one_of(c(0, 0.5, 0.7, 0.7, 0.95, 1))
    z <- share * shared + sqrt(1 - share^2) * stats::rnorm(rows)
    replace(make(z), stats::runif(rows) < one_of(c(0, 0, 0, 0.1, 0.1, 0.6, 0.97)), NA)
  })
  names(columns) <- sample(c(odd_names, letters), count)
  structure(columns, class = "data.frame", row.names = .set_row_names(rows))
}

# The value of `call`, or NULL if the package refused it. Any other error or warning is a failure.
own_conditions_only <- function(call, seed) {
  text <- deparse1(substitute(call))
  report <- function(condition) {
    if (!inherits(condition, c("causalmine_error", "causalmine_warning"))) {
      testthat::fail(paste0("Seed ", seed, ", ", text, ": ", conditionMessage(condition)))
    }
    NULL
  }
  tryCatch(
    withCallingHandlers(suppressMessages(call), warning = function(warning) {
      report(warning)
      invokeRestart("muffleWarning")
    }),
    error = report
  )
}

# CAUSALMINE_SEEDS=1:2000 makes a long run.
random_seeds <- function() eval(str2lang(Sys.getenv("CAUSALMINE_SEEDS", "1:30")))

show_result <- function(result) {
  utils::capture.output(print(result), print(summary(result)))
  # pdf() itself warns of any letter outside Latin-1. ThreadSanitizer cannot see cairo's locks.
  if (capabilities("cairo") && !nzchar(Sys.getenv("TSAN_OPTIONS"))) {
    withr::with_cairo_pdf(withr::local_tempfile(), plot(result))
  }
  if (requireNamespace("generics", quietly = TRUE)) {
    list(generics::tidy(result), generics::glance(result))
  }
}
