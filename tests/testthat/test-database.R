test_that("a lazy table gives the rules of the collected frame, by both methods", {
  set.seed(1)
  table <- lazy_table(claims(6000L))
  expect_same_as_collected(stroke ~ ., table)
  expect_same_as_collected(stroke ~ ., table, method = "paired", breaks = list(age = c(40, 61.5)))
  expect_same_as_collected(stroke ~ drug, dplyr::filter(table, age > 40), controls = "age")
  rules <- car(stroke ~ ., dplyr::group_by(table, pill))
  expect_true("drug=given" %in% rules$lhs[rules$rhs == "stroke=no"])
  expect_false("pill" %in% unlist(rules$variables))
  expect_lt(nrow(car_matches(rules)), 1000L)
})

test_that("bins are those of the collected values, however the values lie", {
  set.seed(2)
  rows <- 4000L
  shapes <- data.frame(
    skewed = exp(rnorm(rows, sd = 6)), zeros = rbinom(rows, 1L, 0.1) * rexp(rows),
    far = c(-Inf, Inf, 1e300, NaN, NA, rnorm(rows - 5L)), close = 1e9 + rnorm(rows) / 1e3,
    whole = rpois(rows, 400), few = sample(c(0.1 + 0.2, 0.3, 1), rows, replace = TRUE),
    day = as.Date("2020-01-01") + rpois(rows, 300), nothing = NA_real_,
    time = .POSIXct(1.6e9 + round(runif(rows) * 1e7), "UTC")
  )
  shapes$y <- sample(c("a", "b", "", NA), rows, replace = TRUE)
  table <- lazy_table(shapes)
  variables <- function(data) {
    found <- search_of(suppressMessages(car(y ~ ., data, max_length = 1)))$about$variables
    lapply(found, function(x) list(x$lowest, x$item_of_level, conditions_of(x)))
  }
  expect_identical(variables(table), variables(dplyr::collect(table)))
})

test_that("computed terms mean what they mean in R", {
  set.seed(3)
  data <- claims(3000L)
  data$visits <- rpois(3000L, 3)
  data$site <- sample(1:9, 3000L, replace = TRUE)
  data$age[1:300] <- NaN
  table <- lazy_table(data)
  old <- 55
  expect_same_as_collected(I(age > old) ~ drug + I(visits / site > 0.6) + factor(site), table)
  expect_same_as_collected(stroke ~ I(pill %in% "red") + sqrt(visits), table)
  expect_error(car(stroke ~ no_such_function(site), table), class = "causalmine_database")
})

test_that("a numeric outcome is summed in the engine", {
  set.seed(7)
  data <- claims(3000L)
  data$cost <- 1e6 + data$age / 10 + (data$drug == "given") + rexp(3000L)
  data$cost[1:50] <- NA
  table <- lazy_table(data)
  expect_same_as_collected(cost ~ age + drug + pill, table)
  expect_same_as_collected(cost ~ drug, table)
  expect_identical(nrow(search_of(car(cost ~ drug, table))$study$data), 4L)
  expect_error(car(survival::Surv(age) ~ drug, table), "collect", class = "causalmine_bad_outcome")
  expect_error(car(stroke ~ drug, table, sampling_weights = "age"), "collect")
})

test_that("strata and clusters are columns of the patterns", {
  set.seed(8)
  data <- claims(3000L)
  data$site <- sample(c(NA, 1:40), 3000L, replace = TRUE)
  data$cost <- rnorm(3000L, data$drug == "given")
  table <- lazy_table(data)
  expect_same_as_collected(stroke ~ drug + age + strata(site), table)
  expect_same_as_collected(cost ~ drug + pill, table, cluster = "site")
})

test_that("counts past 2^31 stay exact", {
  cells <- as.data.frame(UCBAdmissions, stringsAsFactors = FALSE)
  cells$Freq <- cells$Freq * 2^30 + 1
  cells <- rbind(cells, cells)
  table <- lazy_table(cells)
  rules <- car(Admit ~ ., table, weights = Freq)
  totals <- vapply(split(cells$Freq, cells$Admit), sum, 0)
  expect_identical(search_of(rules)$about$class_total, totals)
  expect_equal(rules$odds_ratio, car(Admit ~ ., cells, weights = Freq)$odds_ratio)
})

test_that("weights in a database must be a column of counts", {
  table <- lazy_table(data.frame(y = c("a", "b"), x = 1:2, half = c(1, 0.5), gap = c(1, NA)))
  expect_error(car(y ~ x, table, weights = half), "one is 0.5", class = "causalmine_bad_weights")
  expect_error(car(y ~ x, table, weights = gap), "one is NA", class = "causalmine_bad_weights")
  expect_error(car(y ~ x, table, weights = 1:2), "name a column", class = "causalmine_bad_weights")
})

test_that("names and values that hold quotes or SQL stay text", {
  set.seed(4)
  data <- claims(2000L)
  data$drug <- ifelse(data$drug == "given", "'); DROP TABLE rows; --", "a \"b\" \\")
  data$stroke <- sample(c("it's", "100%", " "), 2000L, replace = TRUE)
  names(data) <- c("term1", "x\" FROM rows; --", "{n} 's \u00e9", "select")
  if (inherits(test_engine()$connection, "spark_connection")) {
    # sparklyr itself cannot open a table that has a lone quote in a column's name.
    names(data)[2:3] <- c("x\" FROM \"rows;", "{n} 's' \u00e9")
  }
  table <- lazy_table(data)
  expect_same_as_collected(select ~ ., table)
  expect_identical(nrow(dplyr::collect(table)), 2000L)
})

test_that("too many patterns are refused before they are fetched", {
  set.seed(5)
  table <- lazy_table(claims(500L))
  withr::local_options(causalmine.max_patterns = 20)
  expect_error(car(stroke ~ ., table), "more than 20 .*fewer columns", class = "causalmine_limit")
  expect_s3_class(car(stroke ~ drug + pill, table), "data.frame")
  expect_error(car(stroke ~ ., dplyr::filter(table, age < 0)), class = "causalmine_bad_outcome")
})

test_that("what only SQLite allows is refused", {
  skip_if(!is.null(getOption("causalmine.test_engine")), "not SQLite")
  set.seed(6)
  table <- lazy_table(claims(500L))
  noisy <- dplyr::mutate(table, age = age + dbplyr::sql("RANDOM() / 1e18"))
  expect_error(car(stroke ~ ., noisy), "disagreed on `age`", class = "causalmine_database")
  DBI::dbExecute(dbplyr::remote_con(table), "UPDATE rows SET age = '' WHERE rowid = 400")
  expect_error(car(stroke ~ ., table), "`age` holds both", class = "causalmine_bad_column")
})
