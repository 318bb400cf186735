term_key <- function(shape, columns, bins = integer()) {
  list(shape = shape, columns = columns, bins = bins)
}

regress <- function(data, response, family, terms, ..., threads = 2L) {
  request <- utils::modifyList(list(
    family = family, response = as.double(response), weights = rep(1, nrow(data)), absorb = 0L,
    drop = 0L, exact = TRUE, ridge = 1e-8
  ), list(...))
  request[c("terms", "dense")] <- list(terms, as.list(list(...)$dense))
  fit_regression_cpp(code_variables(data, NULL, list(), 2L), request, runtime_options(threads))
}

regression_data <- function(rows = 3000L) {
  data <- data.frame(
    a = factor(sample(4L, rows, TRUE)), b = coin(rows), c = factor(sample(3L, rows, TRUE)),
    x = rnorm(rows), counts = rpois(rows, 1) + 1
  )
  data$score <- c(-1, 0, 0.5, 1)[data$a] + 0.6 * data$b + 0.5 * data$x
  data
}

three_factors <- lapply(1:3, term_key, shape = "levels")

test_that("the Gaussian and binomial fits and tests are those of glm() on repeated rows", {
  set.seed(1)
  data <- regression_data()
  responses <- list(gaussian = data$score + rnorm(3000), binomial = coin(3000, plogis(data$score)))
  for (family in names(responses)) {
    data$y <- responses[[family]]
    truth <- glm(y ~ a + b + c + x, family, data[rep(1:3000, data$counts), ])
    for (simd in available_simd()) {
      withr::local_options(causalmine.simd = simd)
      fit <- regress(
        data[1:3], data$y, family, three_factors, dense = list(data$x), weights = data$counts
      )
      expect_equal(fit$eta, unname(predict(truth, data)), tolerance = 1e-4)
      expect_equal(fit$log_likelihood, as.double(logLik(truth)), tolerance = 1e-5)
      wald <- function(own) sum(coef(truth)[own] * solve(vcov(truth)[own, own], coef(truth)[own]))
      expect_equal(fit$statistics, vapply(list(2:4, 5L, 6:7, 8L), wald, 0), tolerance = 1e-3)
    }
  }
})

test_that("the ordered and multinomial fits are those of MASS and nnet", {
  skip_if_not_installed("MASS")
  skip_if_not_installed("nnet")
  set.seed(1)
  data <- regression_data()
  data$y <- findInterval(data$score + rlogis(3000), c(-1, 0, 1, 2))
  truths <- list(
    ordered = MASS::polr(factor(y) ~ a + b + c + x, data, counts, Hess = TRUE),
    multinomial = nnet::multinom(y ~ a + b + c + x, data, counts, trace = FALSE, reltol = 1e-12)
  )
  for (family in names(truths)) {
    fit <- regress(
      data[1:3], data$y, family, three_factors, dense = list(data$x), weights = data$counts
    )
    truth <- truths[[family]]
    expect_equal(fit$log_likelihood, as.double(logLik(truth)), tolerance = 1e-6)
    slopes <- if (family == "ordered") coef(truth)[["x"]] else coef(truth)[, "x"]
    own <- grep("x$", colnames(vcov(truth)))
    wald <- sum(slopes * solve(vcov(truth)[own, own], slopes))
    expect_equal(fit$statistics[4L], wald, tolerance = 1e-2)
  }
})

test_that("products span what R's interactions span, and a dropped term leaves no trace", {
  set.seed(1)
  data <- regression_data()
  data$y <- coin(3000, plogis(data$score + (data$a == 2 & data$c == 3)))
  terms <- c(three_factors, list(term_key("table", c(1L, 3L)), term_key("pattern", 1:2, 2:1)))
  full <- regress(data[1:3], data$y, "binomial", terms, ridge = 1e-4)
  truth <- glm(y ~ a * c + b + I(a == 2 & b), binomial, data)
  expect_equal(full$eta, unname(predict(truth)), tolerance = 1e-3)
  expect_equal(full$degrees[4:5], c(6, 1), tolerance = 1e-3)
  fewer <- regress(data[1:3], data$y, "binomial", terms, ridge = 1e-4, drop = 4L)
  expect_equal(fewer$eta, unname(predict(update(truth, ~ . - a:c))), tolerance = 1e-3)
})

test_that("an absorbed factor gives the fit of its indicators", {
  set.seed(1)
  data <- regression_data(4000L)
  data$site <- factor(sample(300L, 4000L, TRUE))
  data$y <- data$score + rnorm(300L)[data$site] + rnorm(4000L)
  fit <- regress(
    data[c(1:3, 7L)], data$y, "gaussian", three_factors, dense = list(data$x), absorb = 4L
  )
  truth <- lm(y ~ a + b + c + x + site, data)
  expect_equal(fit$eta, unname(fitted(truth)), tolerance = 1e-4)
  expect_equal(fit$statistics[4L], summary(truth)$coefficients["x", "t value"]^2, tolerance = 2e-3)
})

test_that("finer curves fit a wave better, and missing values get an effect of their own", {
  set.seed(1)
  x <- rnorm(20000)
  truth <- replace(sin(3 * x), 1:2000, 3)
  errors <- vapply(c("line", "curve", "fine_curve"), function(shape) {
    data <- data.frame(x = replace(x, 1:2000, NA))
    fit <- regress(data, truth + rnorm(20000), "gaussian", list(term_key(shape, 1L)))
    sd(fit$eta - truth)
  }, 0)
  expect_true(all(diff(errors) < 0))
  expect_lt(errors[[3L]], 0.12)
})

test_that("separation, aliasing and empty cells give finite estimates and valid tests", {
  set.seed(1)
  data <- data.frame(a = rep(c("p", "q"), 100L), copy = rep(c("p", "q"), 100L), b = coin(200))
  fit <- regress(data, data$a == "p", "binomial", three_factors, ridge = 0.16)
  expect_true(all(abs(fit$parameters) < 15))
  expect_lt(fit$statistics[3L], 1)

  rare <- data.frame(level = rep(c("common", "rare"), c(2001L, 9L)))
  rejected <- replicate(200L, {
    fit <- regress(rare, coin(2010, 0.1), "binomial", three_factors[1L], ridge = 0.16)
    pchisq(fit$statistics, fit$degrees, lower.tail = FALSE) < 0.05
  })
  expect_lte(sum(rejected), qbinom(0.995, 200L, 0.05))
})

test_that("sampling the information moves no estimate, and threads change nothing", {
  set.seed(1)
  data <- regression_data(120000L)
  levels(data$c) <- 1:4
  data$c[1:12] <- 4L
  data$y <- coin(120000, plogis(data$score - 4 + 5 * (data$c == 4)))
  fit <- function(...) regress(data[1:3], data$y, "binomial", three_factors, ridge = 0.16, ...)
  quick <- fit(exact = FALSE)
  exact <- fit()
  expect_equal(quick$log_likelihood, exact$log_likelihood, tolerance = 1e-5)
  expect_equal(quick$statistics[1:2], exact$statistics[1:2], tolerance = 0.1)
  expect_identical(fit(exact = FALSE, threads = 1L), quick)
})
