test_that("tidy() and glance() give plain tables", {
  skip_if_not_installed("generics")
  rules <- car(Survived ~ ., Titanic)
  tidied <- generics::tidy(rules)
  expect_identical(class(tidied), "data.frame")
  expect_equal(tidied$estimate, rules$odds_ratio)
  expect_equal(nrow(generics::tidy(rules[0L, ])), 0L)
  glanced <- generics::glance(rules)
  expect_equal(
    unlist(glanced[c("nobs", "variables", "raises.the.odds")]),
    c(nobs = 2201, variables = 3, raises.the.odds = nrow(rules))
  )
})

test_that("tidy() gives errors and intervals at any level, which mice can pool", {
  skip_if_not_installed("generics")
  test <- function(alpha) car_test(car(Survived ~ Sex, Titanic, alpha = alpha), c(Sex = "Female"))
  tidied <- generics::tidy(test(0.05), conf.level = 0.5)
  expect_equal(tidied$conf.low, test(0.5)$conf_low, tolerance = 0.01)
  expect_equal(tidied$conf.high, test(0.5)$conf_high, tolerance = 0.01)
  woolf <- sqrt(sum(1 / margin.table(Titanic, c(2L, 4L))))
  expect_equal(tidied$std.error, woolf, tolerance = 0.03)
  expect_error(generics::tidy(test(0.05), conf.level = 95), "conf.level")

  skip_if_not_installed("mice")
  pooled <- suppressWarnings(mice::pool(list(test(0.05), test(0.05)), dfcom = Inf))$pooled
  expect_equal(pooled$estimate, log(tidied$estimate))
  expect_equal(pooled$ubar, tidied$std.error^2)
})

test_that("rows bound from two searches do not lead back to the first one's data", {
  skip_if_not_installed("dplyr")
  rules <- car(Survived ~ ., Titanic)
  both <- dplyr::bind_rows(rules, car(Survived ~ ., Titanic * 2))
  expect_error(car_matches(both, nrow(both)), "several tables", class = "causalmine_bad_argument")
  joined <- dplyr::left_join(rules[1L, ], data.frame(rhs = rules$rhs[1L], k = 1), by = "rhs")
  expect_identical(car_matches(joined), car_matches(rules))
})

test_that("arules measures the converted rules as we do, and its transactions come back", {
  skip_if_not_installed("arules")
  set.seed(1)
  data <- simulate_rules(3000, 8, 2, pairs = 1, levels = 2:3)$data
  rules <- car(y ~ ., data)
  converted <- as_arules(rules)
  expect_true(methods::validObject(converted))
  expect_equal(arules::size(arules::lhs(converted)), lengths(rules$variables))
  expect_equal(arules::quality(converted)$odds_ratio, rules$odds_ratio)
  measures <- c("support", "confidence", "coverage", "lift", "count")
  expect_equal(
    arules::interestMeasure(converted, measures, arules::transactions(data), reuse = FALSE),
    arules::quality(converted)[measures],
    ignore_attr = TRUE
  )
  expect_equal(
    arules::interestMeasure(converted, "leverage"),
    arules::interestMeasure(converted, "leverage", arules::transactions(data), reuse = FALSE)
  )
  expect_length(as_arules(rules[0L, ]), 0L)
  expect_length(as_arules(rules[2:3, c("lhs", "rhs")]), 2L)

  baskets <- confounded_data()
  expect_equal(
    plain_rules(car(y ~ ., arules::transactions(baskets))), plain_rules(car(y ~ ., baskets))
  )
})
