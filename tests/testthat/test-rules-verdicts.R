test_that("a steady effect gives rules at the ends of the scale only", {
  set.seed(1)
  for (rows in c(2000, 100000)) {
    age <- runif(rows, 20, 80)
    grade <- sample(6, rows, TRUE)
    data <- data.frame(age, grade = ordered(grade), y = flip((age - 60) / 15 + grade / 3 - 1))
    rules <- car(y ~ ., data, max_length = 1)
    expect_setequal(sub("[0-9]{2}", "", rules$lhs), c("age<", "age>=", "grade=1", "grade=6"))
    expect_true(all(rules$p_trend < 1e-10))
  }
})

test_that("a peak in the middle of a scale is a rule", {
  set.seed(1)
  grade <- sample(5, 5000, TRUE)
  rules <- car(y ~ grade, data.frame(grade, y = flip((grade == 3) - 1)))
  expect_equal(rules$lhs[rules$rhs == "y=TRUE"], "grade=3")
})

test_that("the test for trend is Mantel's", {
  set.seed(1)
  data <- data.frame(dose = sample(4, 600, TRUE), site = sample(c("a", "b"), 600, TRUE))
  data$y <- flip(data$dose / 5 - (data$site == "a"))
  score <- qnorm((rank(data$dose) - 0.5) / 600)
  parts <- vapply(split(seq_len(600), data$site), function(i) {
    (length(i) - 1) * c(cov(score[i], data$y[i]), var(score[i]) * var(data$y[i]))
  }, numeric(2L))
  expected <- 2 * pnorm(-abs(sum(parts[1L, ])) / sqrt(sum(parts[2L, ])))
  expect_equal(car_test(car(y ~ ., data), c(dose = 4))$p_trend, expected, tolerance = 1e-3)
})

test_that("two graded causes that are correlated are found, or named together", {
  set.seed(1)
  named <- replicate(10L, {
    systolic <- rnorm(2500)
    data <- data.frame(systolic, diastolic = 0.8 * systolic + 0.6 * rnorm(2500))
    data$y <- flip(0.3 * rowSums(data) - 1)
    printed <- paste(capture.output(print(quiet_car(y ~ ., data))), collapse = " ")
    grepl("stolic[<>]|told apart|trend in", printed)
  })
  expect_true(all(named))
})

test_that("exposures that cannot be told apart are reported as such", {
  set.seed(1)
  for (others in c(3L, 150L)) {
    a <- coin(1000)
    data <- data.frame(a, b = xor(a, 1:1000 <= 6), idle = matrix(coin(1000 * others), 1000))
    data$y <- flip(a - 0.5)
    expect_message(rules <- car(y ~ ., data), "`a` and `b` cannot be told apart")
    expect_false(any(c("a", "b") %in% rule_variables(rules)))
    expect_output(print(rules), "cannot be told apart")
    own <- subset(car_candidates(rules), lhs == "a=TRUE" & rhs == "y=TRUE")
    expect_equal(c(own$verdict, own$reason), c("untestable", "cannot be told apart from `b`"))
  }
})

test_that("a drug that halves the odds lowers them", {
  set.seed(1)
  drug <- coin(1000)
  rules <- car(y ~ drug, data.frame(drug, y = flip(log(0.5) * drug)))
  expect_equal(car_test(rules, c(drug = TRUE), TRUE)$verdict, "lowers the odds")
})

test_that("a column whose values are all rare is named", {
  set.seed(1)
  data <- cbind(confounded_data(), job = paste0("j", sample(60, 4000, TRUE)))
  expect_output(print(car(y ~ ., data)), "Hardly examined.*job")
})

test_that("a column that is recorded for cases only is named and set aside", {
  set.seed(1)
  data <- confounded_data()
  expected <- plain_rules(car(y ~ ., data))
  data$year <- ifelse(data$y | 1:4000 <= 3, sample(83:92, 4000, TRUE), NA)
  expect_warning(rules <- car(y ~ ., data), "only, where y=TRUE: `year`")
  expect_equal(plain_rules(rules), expected)
})

test_that("in NHEFS the year of death is set aside, and age is found", {
  skip_if_not_installed("causaldata")
  expect_warning(rules <- car(death ~ yrdth + age + sex, causaldata::nhefs), "`yrdth`")
  expect_setequal(rules$lhs, c("age>=54", "age<34", "sex=0", "sex=1"))
})

test_that("a column that gives the outcome in all but a few rows counts as a copy", {
  set.seed(1)
  data <- confounded_data()
  data$label <- data$y & 1:4000 > 12
  expect_warning(rules <- car(y ~ ., data), "copy.*`label`", class = "causalmine_outcome_copy")
  expect_equal(rule_variables(rules), c("cause", "z"))
})

test_that("a column that only picks the rows stays a variable", {
  set.seed(1)
  data <- data.frame(age = runif(4000, 10, 70), n = rpois(4000, 1))
  data$x <- flip((data$age - 40) / 10)
  data$y <- flip((data$age - 40) / 10)
  rules <- car(y ~ ., data, weights = n * (age >= 18))
  expect_equal(rule_variables(car_candidates(rules)), c("age", "x"))
})

test_that("a computed term has its column's tier, and is kept out with it", {
  set.seed(1)
  data <- data.frame(age = runif(4000, 20, 80))
  data$m <- flip(3 * (data$age > 50) - 1.5)
  data$y <- flip(2 * data$m - 1)
  rules <- car(y ~ I(age > 50) + m, data, tiers = list("age"))
  expect_true("I(age > 50)=TRUE" %in% rules$lhs)
  rules <- car(y ~ I(age > 50) + m, data, never_control = "age")
  expect_false(any(car_controls(rules, "m=TRUE")$used))
})

test_that("a result keeps only the columns that it used, and a plain copy keeps none", {
  set.seed(1)
  data <- cbind(confounded_data(), name = paste("secret", 1:4000))
  holds <- function(x, text) length(grepRaw(text, serialize(x, NULL), fixed = TRUE)) > 0L
  rules <- car(y ~ z + cause, data)
  expect_false(holds(rules, "secret") || holds(rules[0L, ], "secret"))
  expect_equal(names(car_matches(rules))[-(1:5)], c("z", "cause", "y"))
  expect_setequal(names(attributes(as.data.frame(rules))), c("names", "row.names", "class"))
  skip_if_not_installed("tibble")
  expect_null(attr(tibble::as_tibble(rules), "search"))
})

test_that("a cohort is shown from the saved model, without a new search", {
  set.seed(1)
  rules <- car(y ~ ., simulate_rules(2000, 12, 4, pairs = 1)$data)
  expected <- car_matches(rules)
  attr(rules, "search")$models[[1L]]$coefficients[-1L] <- lapply(
    attr(rules, "search")$models[[1L]]$coefficients[-1L], `*`, 0
  )
  expect_false(identical(car_matches(rules), expected))
})
