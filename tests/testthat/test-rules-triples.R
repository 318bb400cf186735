reference_triples <- function(data, method) {
  items <- reference_items(data[names(data) != "y"])
  variable <- sub("=.*", "", colnames(items))
  statistic <- function(a, b) unname(suppressWarnings(chisq.test(a, b, correct = FALSE))$statistic)
  dependent <- function(a, b) statistic(a, b) > qchisq(0.95, 1)
  dependent_given <- function(a, b, c) {
    statistic(a[c], b[c]) + statistic(a[!c], b[!c]) > qchisq(0.95, 2)
  }
  z <- data$y == "yes"
  fits <- function(x, w) {
    dependent(w, z) && if (method == "ccc") {
      dependent(w, x) && !dependent_given(w, z, x)
    } else {
      !dependent(w, x) && dependent_given(w, x, z)
    }
  }
  witnesses <- vapply(seq_along(variable), function(i) {
    x <- items[, i]
    if (cor(x, z) > 0 && dependent(x, z)) sum(
      apply(items[, variable != variable[i]], 2L, fits, x = x)
    ) else 0L
  }, 0L)
  stats::setNames(witnesses, colnames(items))[witnesses > 0L]
}

test_that("CCC and CCU equal a plain reading with chisq.test()", {
  set.seed(1)
  data <- simulate_rules(2000, 8, 4, levels = 2:3, effect = c(1.5, 2))$data
  for (method in c("ccc", "ccu")) {
    rules <- subset(get(paste0(method, "_rules"))(y ~ ., data), rhs == "y=yes")
    expect_gt(nrow(rules), 0L)
    expect_mapequal(stats::setNames(rules$witnesses, rules$lhs), reference_triples(data, method))
  }
})

test_that("CCC finds the middle of a chain, and CCU both causes of a collider", {
  set.seed(1)
  w <- coin(5000)
  x <- coin(5000, ifelse(w, 0.8, 0.2))
  chain <- data.frame(w, x, y = coin(5000, ifelse(x, 0.8, 0.2)))
  expect_equal(rule_variables(ccc_rules(y ~ ., chain)), "x")
  expect_equal(nrow(ccu_rules(y ~ ., chain)), 0L)

  collider <- data.frame(w, x = coin(5000))
  collider$y <- coin(5000, ifelse(w | collider$x, 0.8, 0.1))
  expect_equal(rule_variables(ccu_rules(y ~ ., collider)), c("w", "x"))
  expect_identical(ccu_rules(y ~ ., table(collider)), ccu_rules(y ~ ., collider))
  expect_named(ccc_rules(y ~ ., collider), names(ccu_rules(y ~ ., collider)))
})
