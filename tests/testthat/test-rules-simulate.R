test_that("the named causes, and only they, act on the outcome", {
  set.seed(1)
  truth <- simulate_rules(30000, 8, 3, pairs = 1, prevalence = 0.2)
  data <- truth$data
  data$either <- data[[truth$pairs[[1L]][1L]]] != data[[truth$pairs[[1L]][2L]]]
  effects <- abs(coef(glm(y ~ ., binomial, data))[-1L])
  acts <- c(names(data)[1:8] %in% truth$causes, TRUE)
  expect_true(all(effects[acts] > 0.4 & effects[acts] < 1.35))
  expect_true(all(effects[!acts] < 0.15))
  expect_equal(mean(data$y == "yes"), 0.2, tolerance = 0.05)
})

test_that("predictors have the numbers of values asked for", {
  set.seed(1)
  data <- simulate_rules(500, 12, levels = c(3, 5))$data
  expect_setequal(vapply(data[1:12], function(x) length(unique(x)), 0L), c(3L, 5L))
  expect_error(
    simulate_rules(100, 6, pairs = 1), "`pairs`", class = "causalmine_bad_argument"
  )
})
