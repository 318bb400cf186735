# No true cause is lost to a column that derives from it, and the user is told of the tie.

with_tie <- function(data, words) {
  testthat::expect_message(rules <- car(y ~ ., data), words, class = "causalmine_derived")
  rules
}

test_that("age and its bands are not each other's controls", {
  set.seed(1)
  age <- rnorm(2000, 50, 12)
  data <- data.frame(age, band = cut(age, 4), x = flip((age - 50) / 10), y = flip((age - 50) / 20))
  rules <- with_tie(data, "`band` cuts or rounds `age`")
  expect_equal(rule_variables(rules), c("age", "band"))
  expect_match(summary(rules)$data, "band cuts or rounds age")
})

test_that("a total and its parts are all found, and an idle part is not blamed", {
  set.seed(1)
  data <- data.frame(a = rnorm(4000), b = rnorm(4000))
  data$total <- data$a + data$b
  rules <- with_tie(cbind(data, y = flip(data$total / 2)), "`total` is the sum of `a` and `b`")
  expect_equal(rule_variables(rules), c("a", "b", "total"))
  expect_false("a" %in% rule_variables(with_tie(cbind(data, y = flip(data$b)), "sum")))
})

test_that("light smoking is not called protective", {
  set.seed(1)
  smoker <- coin(6000, 0.4)
  cigarettes <- smoker * sample(40, 6000, TRUE)
  y <- flip(0.5 * smoker + cigarettes / 25 - 1.5)
  rules <- with_tie(data.frame(smoker, cigarettes, y), "`smoker` cuts or rounds `cigarettes`")
  expect_setequal(rules$lhs[rules$rhs == "y=FALSE"], c("smoker=FALSE", "cigarettes=0"))

  cigarettes[!smoker] <- NA
  rules <- with_tie(data.frame(smoker, cigarettes, y), "recorded for only one value of `smoker`")
  expect_equal(rule_variables(rules), c("cigarettes", "smoker"))
  expect_equal(rules$exposed_kept[rules$lhs == "smoker=TRUE"], 1)
})

test_that("a start date that only the treated have does not hide the treatment", {
  set.seed(1)
  treated <- coin(3000)
  start <- as.Date("2020-01-01") + ifelse(treated, sample(700, 3000, TRUE), NA)
  rules <- with_tie(data.frame(treated, start, y = flip(treated - 1)), "`start` is recorded")
  expect_equal(rule_variables(rules), "treated")
})

test_that("one-hot columns give the rules of their factor", {
  set.seed(1)
  data <- data.frame(job = factor(sample(letters[1:4], 4000, TRUE)), z = coin(4000))
  data$y <- flip(c(1, 0, 0, -1)[data$job] + data$z)
  dummies <- data.frame(model.matrix(~ job - 1, data), data[-1L])
  rules <- with_tie(dummies, "exclude each other")
  expect_equal(
    rules$odds_ratio[rules$lhs == "joba=1"], subset(car(y ~ ., data), lhs == "job=a")$odds_ratio
  )
})

test_that("nested flags keep their own effects and leave the others theirs", {
  set.seed(1)
  data <- data.frame(disease = coin(8000, 0.4), drug = coin(8000))
  data$stroke <- data$disease & coin(8000)
  data$y <- flip(data$disease + data$stroke - 0.7 * data$drug - 1)
  rules <- with_tie(data, "`stroke` implies `disease`")
  expect_setequal(rules$lhs[rules$rhs == "y=TRUE"], c("disease=TRUE", "stroke=TRUE", "drug=FALSE"))
})

test_that("what is the same throughout each site cannot be tested within sites", {
  set.seed(1)
  site <- sample(40, 4000, TRUE)
  data <- data.frame(site = paste0("s", site), policy = site %% 2 == 0, y = flip(rnorm(40)[site]))
  rules <- with_tie(data, "`policy` groups the values of `site`")
  expect_equal(car_test(rules, c(policy = TRUE))$verdict, "untestable")
})
