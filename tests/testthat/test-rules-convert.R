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
  expect_length(as_arules(rules[0L, ]), 0L)
  expect_length(as_arules(rules[2:3, c("lhs", "rhs")]), 2L)

  baskets <- confounded_data()
  expect_equal(
    plain_rules(car(y ~ ., arules::transactions(baskets))), plain_rules(car(y ~ ., baskets))
  )
})
