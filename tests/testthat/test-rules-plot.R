test_that("the forest plot shares its lines among the classes and restores the margins", {
  withr::local_pdf(NULL)
  rules <- car(Survived ~ ., Titanic)
  margins <- par("mar")
  expect_equal(plot(rules)$lhs, rules$lhs)
  expect_equal(as.vector(table(plot(rules, n = 4)$rhs)), c(2L, 2L))
  expect_equal(par("mar"), margins)
  expect_equal(nrow(plot(rules[0L, ])), 0L)
  expect_false(anyNA(plot(car_candidates(rules))$odds_ratio))
  expect_error(plot(rules["lhs"]), "lost their column")
})

test_that("infinite odds ratios and very long names are drawn", {
  withr::local_pdf(NULL, width = 4, height = 3)
  data <- data.frame(x = rep(c(TRUE, FALSE), 50))
  data$y <- data$x & 1:100 > 30
  names(data)[1L] <- strrep("long name ", 40)
  rules <- car(y ~ ., data)
  expect_equal(plot(rules, main = "Title")$odds_ratio, c(Inf, Inf))
  expect_equal(nrow(plot(rules, rule = 1)), 0L)
})

test_that("both scores are balanced, and so are the controls that they stand in for", {
  withr::local_pdf(NULL)
  set.seed(1)
  data <- data.frame(z = matrix(rnorm(12000), 2000))
  data[c("x", "y")] <- replicate(2, coin(2000, plogis(rowSums(data) / 2)), simplify = FALSE)
  balance <- plot(car_test(car(y ~ ., data), c(x = TRUE)), rule = 1)
  expect_setequal(balance$variable[1:2], c("(prognostic score)", "(propensity score)"))
  expect_true(all(balance$before[1:2] > 0.8 & balance$after[1:2] < 0.05))
  expect_true(all(balance$before > 0.3 & balance$after < 0.1))
})

test_that("balance is the standardised difference, and exact matching removes it", {
  withr::local_pdf(NULL)
  set.seed(1)
  data <- confounded_data()
  shares <- tapply(data$z, data$x, mean)
  for (method in c("stratified", "paired")) {
    balance <- plot(car_test(car(y ~ ., data, method), c(x = TRUE)), rule = 1)
    expect_equal(balance$variable[1L], "z")
    expect_equal(balance$before[1L], unname(diff(shares)) / sqrt(mean(shares * (1 - shares))))
    expect_equal(balance$after[1L], 0)
    expect_true(balance$control[1L])
  }
})

test_that("a forest keeps one huge ratio off its scale, and takes labels and limits", {
  estimate <- c(NA, 1.5, 2, 3, 2.5, 1e9)
  rows <- data.frame(label = letters[1:6], estimate, low = estimate / 1.3, high = estimate * 1.3)
  forest <- list(rows = rows, is_ratio = TRUE, axis = "")
  arranged <- arrange_forest(forest, c(b = "Bee"), NULL)
  expect_equal(arranged$limits, c(0.8, 3.9))
  expect_equal(which(arranged$rows$is_off), 6L)
  expect_equal(arranged$rows$label[2L], "Bee")
  expect_equal(arranged$rows$text[c(1L, 3L)], c("", "2.00 (1.54, 2.60)"))
  expect_equal(which(arrange_forest(forest, NULL, c(1, 3))$rows$is_cut[, 2L]), 4:6)
  expect_error(arrange_forest(forest, NULL, c(0, 3)), "above 0")
  expect_error(arrange_forest(forest, "Bee", NULL), "named")
})

test_that("differences are drawn too, by base graphics and by ggplot2", {
  withr::local_pdf(NULL)
  rules <- car(len ~ ., ToothGrowth)
  expect_setequal(plot(rules)$difference, rules$difference)
  skip_if_not_installed("ggplot2")
  drawn <- ggplot2::layer_data(ggplot2::autoplot(rules, limits = c(-50, 50)), 4L)
  expect_setequal(stats::na.omit(drawn$x), rules$difference)
  effect <- causal_effect(len ~ factor(dose), ToothGrowth, "supp")
  expect_equal(ggplot2::layer_data(ggplot2::autoplot(effect), 3L)$x, c(NA, 0, effect$estimate))
})
