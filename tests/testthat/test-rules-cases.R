# Inputs that other packages get wrong.

test_that("department explains the admissions, and gender is no rule", {
  rules <- car(Admit ~ ., as.data.frame(UCBAdmissions), weights = Freq)
  expect_equal(rule_variables(rules), "Dept")
  gender <- car_test(rules, c(Gender = "Male"), "Admitted")
  truth <- mantelhaen.test(UCBAdmissions)
  expect_equal(gender$odds_ratio, 0.9047, tolerance = 1e-4)
  expect_equal(
    c(gender$odds_ratio, gender$conf_low, gender$conf_high, gender$p_value),
    unname(c(truth$estimate, truth$conf.int, truth$p.value))
  )
})

test_that("rows sorted by the outcome give the rules of shuffled rows", {
  set.seed(1)
  data <- simulate_rules(2000, 10, 4)$data
  for (method in c("stratified", "paired")) {
    mine <- function(rows) withr::with_seed(2, plain_rules(car(y ~ ., data[rows, ], method)))
    shuffled <- mine(1:2000)
    expect_gt(length(shuffled$lhs), 0L)
    expect_identical(mine(order(data$y)), shuffled)
  }
})

test_that("counts are exact and the lower bound is usable when every case is exposed", {
  data <- data.frame(x = c("a", "a", "b"), y = c("case", "other", "other"))
  for (method in c("stratified", "paired")) {
    for (scale in c(1e6, 3e9)) {
      counts <- c(3, 2, 4) * scale + 1
      rule <- subset(car(y ~ x, data, method, weights = counts), rhs == "y=case")
      expect_identical(c(rule$count, rule$exposed), c(counts[1L], sum(counts[1:2])))
      expect_true(is.finite(rule$conf_low) && rule$conf_low > 1e4)
    }
  }
  rows <- rep(1:3, c(1e6, 5e5, 1e6))
  rule <- car(y ~ x, list2DF(list(x = factor(data$x)[rows], y = factor(data$y)[rows])))[1L, ]
  expect_identical(c(rule$count, rule$cohort_size, rule$odds_ratio), c(1e6, 2.5e6, Inf))
})

test_that("zero is a bin of its own in a column of mostly zeros", {
  set.seed(1)
  x <- ifelse(coin(5000, 0.9), 0, rexp(5000))
  data <- data.frame(x = replace(x, 1:200, NA), y = coin(5000, ifelse(x > 0, 0.6, 0.2)))
  rules <- car(y ~ x, data)
  expect_equal(rules$lhs, c("x>0", "x=0"))
  expect_equal(rules$exposed, c(sum(data$x > 0, na.rm = TRUE), sum(data$x == 0, na.rm = TRUE)))
})

test_that("a cohort emptied by its controls is untestable, and names them", {
  set.seed(1)
  x <- rep(c(TRUE, FALSE), 15)
  for (values in list(letters[1:6], 1:6)) {
    controls <- as.data.frame(replicate(6, sample(values, 30, TRUE)))
    data <- cbind(controls, x, y = xor(x, 1:30 <= 4))
    # Six numbers are six terms, which scores can stand in for.
    for (method in c(if (is.character(values)) "stratified", "paired")) {
      rules <- car(y ~ ., data, method, controls = names(controls), bins = 6)
      expect_equal(nrow(rules), 0L)
      candidate <- subset(car_candidates(rules), lhs == "x=TRUE" & rhs == "y=TRUE")
      expect_equal(candidate$verdict, "untestable")
      for (name in names(controls)) expect_match(candidate$reason, name)
    }
  }
})

test_that("a column without values changes nothing, in the formula or outside it", {
  set.seed(1)
  data <- confounded_data()
  expected <- plain_rules(car(y ~ ., data))
  data$blank <- NA
  expect_identical(plain_rules(car(y ~ z + x + cause + idle, data)), expected)
  expect_identical(plain_rules(car(y ~ ., data)), expected)
})

test_that("a confounder that lowers the outcome is controlled", {
  set.seed(1)
  z <- coin(6000)
  data <- data.frame(z, x = coin(6000, ifelse(z, 0.2, 0.8)), y = coin(6000, ifelse(z, 0.1, 0.5)))
  for (method in c("stratified", "paired")) {
    rules <- car(y ~ ., data, method, max_length = 1)
    expect_equal(rule_variables(rules), "z")
    controls <- car_controls(car_test(rules, c(x = TRUE)))
    expect_equal(unique(controls$variable[controls$used]), "z")
  }
})

test_that("two variables that matter only together give the combined rule and neither alone", {
  set.seed(1)
  data <- data.frame(a = coin(6000), b = coin(6000, 0.35), idle = coin(6000))
  mine <- function(acts) car(y ~ ., cbind(data, y = coin(6000, ifelse(acts, 0.55, 0.2))))

  either <- mine(xor(data$a, data$b))
  expect_setequal(either$lhs[either$rhs == "y=TRUE"], c("a=TRUE & b=FALSE", "a=FALSE & b=TRUE"))
  expect_true(all(lengths(either$variables) == 2L))

  both <- mine(data$a & data$b)
  expect_equal(both$lhs, "a=TRUE & b=TRUE")
  alone <- subset(car_candidates(both), lhs == "a=TRUE" & rhs == "y=TRUE")
  expect_equal(alone$verdict, "redundant")

  expect_equal(car(y ~ ., cbind(data, y = data$a & data$b))$lhs, "a=TRUE & b=TRUE")
})

test_that("an effect whose crude odds ratio points the other way is found", {
  set.seed(1)
  severe <- coin(6000)
  treated <- coin(6000, ifelse(severe, 0.85, 0.15))
  cured <- coin(6000, plogis(1 - 3 * severe + 0.8 * treated))
  rule <- subset(car(cured ~ ., data.frame(severe, treated, cured)), lhs == "treated=TRUE")
  expect_equal(rule$rhs, "cured=TRUE")
  expect_lt(rule$crude_odds_ratio, 1)
  expect_true(rule$conf_low < exp(0.8) && exp(0.8) < rule$conf_high)
})

test_that("a search past the limit is refused, in the same words every time", {
  set.seed(1)
  data <- as.data.frame(matrix(coin(400 * 251), 400))
  for (method in c("stratified", "paired")) {
    refusals <- vapply(1:2, function(threads) {
      refusal <- expect_error(
        car(V1 ~ ., data, method, max_length = 10, threads = threads),
        class = "causalmine_limit"
      )
      conditionMessage(refusal)
    }, "")
    expect_match(refusals[1L], "Lower `max_length`")
    expect_identical(refusals[1L], refusals[2L])
  }
})
