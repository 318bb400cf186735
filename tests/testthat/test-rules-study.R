# x acts on y only through m, and y causes `after`.
chain_data <- function(rows = 6000) {
  follow <- function(cause) coin(rows, ifelse(cause, 0.8, 0.2))
  x <- coin(rows)
  m <- follow(x)
  y <- follow(m)
  data.frame(x, m, y, after = follow(y))
}

used_controls <- function(rules, exposure) {
  controls <- car_controls(car_test(rules, exposure))
  sort(unique(controls$variable[controls$used]), method = "radix")
}

test_that("tiers keep later variables out of the controls and out of the causes", {
  set.seed(1)
  data <- chain_data()
  expect_equal(rule_variables(car(y ~ ., data)), c("after", "m"))
  for (method in c("stratified", "paired")) {
    rules <- car(y ~ ., data, method, tiers = list("x", "m", "y", "after"))
    expect_equal(rule_variables(rules), c("m", "x"))
    expect_equal(rule_variables(car_candidates(rules)), c("m", "x"))
    expect_length(used_controls(rules, c(x = TRUE)), 0L)
    expect_false("after" %in% used_controls(rules, c(m = TRUE)))
    expect_setequal(
      car_controls(rules, "x=TRUE")$reason,
      c("is part of the rule", paste("comes after the", c("exposure", "outcome"), "in `tiers`"))
    )
  }
  expect_error(car(y ~ ., data, tiers = list("x", "w")), "`w`", class = "causalmine_error")
  expect_error(
    car(y ~ ., data, controls = "after", tiers = list("y", "after")), "after the outcome"
  )
})

test_that("no cohort has a later control, under random tiers", {
  set.seed(1)
  for (method in rep(c("stratified", "paired"), 3)) {
    data <- simulate_rules(1500, 6, 4, pairs = 1)$data
    tier <- stats::setNames(c(1, 2, 3, sample(c(1:3, NA), 3, TRUE)), sample(paste0("x", 1:6)))
    rules <- car(y ~ ., data, method, tiers = unname(split(names(tier), tier)))
    for (row in head(sample(nrow(rules)), 4L)) {
      used <- subset(car_controls(rules, row), used)$variable
      expect_false(any(outer(tier[used], tier[rules$variables[[row]]], ">"), na.rm = TRUE))
    }
  }
})

test_that("controls can be fixed, forced in and kept out", {
  set.seed(1)
  data <- cbind(chain_data()[1:3], idle = coin(6000))
  for (method in c("stratified", "paired")) {
    expect_true("x" %in% rule_variables(car(y ~ ., data, method, never_control = "m")))
    forced <- car(y ~ ., data, method, always_control = "idle")
    expect_equal(used_controls(forced, c(x = TRUE)), c("idle", "m"))
    fixed <- car(y ~ x + m, data, method, controls = "idle")
    expect_equal(used_controls(fixed, c(x = TRUE)), "idle")
    expect_equal(rule_variables(car_candidates(fixed)), c("m", "x"))
    crude <- car_test(car(y ~ ., data, method, controls = character()), c(x = TRUE))
    expect_equal(crude$odds_ratio, crude$crude_odds_ratio, tolerance = 0.15)
  }
  expect_error(
    car(y ~ ., data, controls = "m", never_control = "m"), class = "causalmine_bad_argument"
  )
  expect_error(car(y ~ ., data, controls = "nope"), "`nope`", class = "causalmine_bad_argument")
})

test_that("the formula adds, removes and computes terms", {
  labels <- function(formula) {
    names(read_rule_formula(formula, c("a", "b c", "w", "y"), "w")$predictors)
  }
  expect_equal(labels(y ~ .), c("a", "b c"))
  expect_equal(labels(I(y > a) ~ . - 1), "b c")
  expect_equal(labels(y ~ . - (a + y) + log(a)), c("b c", "log(a)"))
  expect_error(labels(y ~ a * w), "Combinations are found")
  expect_error(labels(y ~ nope), "`nope`")
  expect_error(labels(~a), "with an outcome")
  many <- paste0("v", 1:3000)
  expect_length(read_rule_formula(reformulate(many, "y"), c(many, "y"))$predictors, 3000L)
})

test_that("weights are found as lm() finds them, also through a wrapper", {
  admissions <- as.data.frame(UCBAdmissions)
  expected <- plain_rules(car(Admit ~ ., UCBAdmissions))
  wrapper <- function(...) plain_rules(car(Admit ~ ., ...))
  counts <- admissions$Freq
  expect_identical(wrapper(admissions, weights = Freq), expected)
  expect_identical(wrapper(admissions, weights = admissions$Freq), expected)
  expect_identical(wrapper(admissions[1:3], weights = counts), expected)
  for (bad in list(-counts, counts / 7, replace(counts, 1, NA), 1:3, "Freq")) {
    expect_error(wrapper(admissions[1:3], weights = bad), class = "causalmine_bad_weights")
  }
})

test_that("an outcome without classes is refused with the remedy", {
  refuse <- function(call, words) {
    expect_error(call, words, class = "causalmine_bad_outcome", fixed = TRUE)
  }
  refuse(car(am ~ ., mtcars[0L, ]), "no observed value")
  refuse(car(am ~ ., mtcars[1L, ]), "only \"1\"")
  refuse(car(am ~ ., mtcars, weights = am), "only \"1\"")
  expect_false("mpg" %in% rule_variables(car_candidates(car(I(mpg > 19) ~ ., mtcars))))
  expect_error(
    car(y ~ x, data.frame(x = 1:2, y = factor(rep(1:60, 4)))), class = "causalmine_limit"
  )
})

test_that("degenerate predictors give no rules and no error", {
  frames <- list(
    data.frame(x = c("a", "b"), y = c("u", "v")), data.frame(x = 1, w = "a", y = c(TRUE, FALSE)),
    data.frame(x = NA, y = c(TRUE, FALSE)), data.frame(x = c(Inf, -Inf, NaN, 1), y = 0:1)
  )
  for (data in frames) {
    for (method in c("stratified", "paired")) {
      rules <- suppressMessages(car(y ~ ., data, method))
      expect_equal(nrow(rules), 0L)
      expect_false("raises the odds" %in% car_candidates(rules)$verdict)
    }
  }
})

test_that("a copy of the outcome is named and set aside", {
  set.seed(1)
  data <- confounded_data()
  expected <- car(y ~ ., data)
  data$label <- replace(ifelse(data$y, "ill", "well"), 1:10, NA)
  expect_warning(rules <- car(y ~ ., data), "`label`", class = "causalmine_outcome_copy")
  expect_equal(plain_rules(rules), plain_rules(expected))
  data$label <- ifelse(data$y, ifelse(data$idle, "flu", "cold"), "well")
  expect_warning(
    car(y ~ ., data), "nearly all rows from `label`", class = "causalmine_outcome_copy"
  )
})

test_that("bad arguments are named", {
  bad <- list(
    method = "other", min_support = 1, max_length = 11, alpha = 0, threads = 0, runs = 0, bins = 1,
    breaks = 1:3, breaks = list(Sex = 1), breaks = list(Age = NA), controls = 1, min_suport = 0.1
  )
  for (i in seq_along(bad)) {
    expect_error(
      do.call(car, c(list(Survived ~ ., Titanic), bad[i])), names(bad)[i],
      class = "causalmine_bad_argument"
    )
  }
})
