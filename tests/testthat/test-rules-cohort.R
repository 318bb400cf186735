test_that("the matched rows reproduce each rule's numbers", {
  set.seed(1)
  data <- simulate_rules(3000, 14, 9, pairs = 1, levels = 2:3)$data
  data$x01[1:300] <- NA
  data$y[1:50] <- NA
  rules <- car(y ~ ., data)
  expect_true(any(lengths(rules$variables) == 2L))
  for (row in c(1L, which.max(lengths(rules$variables)), nrow(rules))) {
    matches <- car_matches(rules, row)
    truth <- test_matches(matches)
    rule <- rules[row, ]
    expect_equal(
      c(rule$odds_ratio, rule$conf_low, rule$conf_high, log(rule$p_value)),
      unname(c(truth$estimate, truth$conf.int, log(truth$p.value)))
    )
    expect_equal(nrow(matches), rule$cohort_size)
    expect_equal(sum(matches$.exposed) / rule$exposed, rule$exposed_kept)
    expect_equal(matches[names(data)], data[matches$.row, ], ignore_attr = TRUE)
    for (name in subset(car_controls(rules, row), matching == "exact")$variable) {
      expect_equal(anyDuplicated(unique(matches[c(".stratum", name)])$.stratum), 0L)
    }
  }
})

test_that("the pairs are those that the search counted, and use no row too often", {
  set.seed(1)
  data <- confounded_data(1500)
  for (counts in list(rep(1, 1500), rpois(1500, 3))) {
    rules <- car(y ~ ., data, "paired", weights = counts)
    pairs <- car_matches(rules, "cause=TRUE")
    rule <- rules[rules$lhs == "cause=TRUE", ]
    exposed <- pairs[pairs$.exposed, ]
    unexposed <- pairs[!pairs$.exposed, ]
    expect_equal(exposed$.pair, unexposed$.pair)
    expect_equal(exposed[c("z", ".weight")], unexposed[c("z", ".weight")], ignore_attr = TRUE)
    expect_true(all(exposed$cause) && !any(unexposed$cause))
    discordant <- function(a, b) sum(a$.weight[a$y & !b$y])
    expect_equal(discordant(exposed, unexposed) / discordant(unexposed, exposed), rule$odds_ratio)
    expect_equal(sum(pairs$.weight), rule$cohort_size)
    expect_true(all(sum_by(pairs$.row, 1500L, pairs$.weight) <= counts))
  }
})

test_that("a rule can be tested against a reference level", {
  rules <- car(Survived ~ ., Titanic, controls = "Sex")
  tested <- car_test(rules, c(Class = "2nd"), "Yes", reference = "3rd")
  truth <- mantelhaen.test(margin.table(Titanic, c(1, 4, 2))[2:3, 2:1, ])
  expect_equal(c(tested$odds_ratio, tested$p_value), unname(c(truth$estimate, truth$p.value)))
  expect_equal(tested$reference, "Class=3rd")
  expect_setequal(as.character(car_matches(tested)$Class), c("2nd", "3rd"))
})

test_that("a tested rule has the numbers that the search gave it", {
  rules <- car(Survived ~ ., Titanic)
  columns <- c("lhs", "rhs", "support", "crude_odds_ratio", "odds_ratio", "p_value", "cohort_size")
  expect_equal(
    plain_rules(car_test(rules, c(Sex = "Female"))[columns]),
    plain_rules(rules[rules$lhs == "Sex=Female", columns])
  )
  expect_equal(car_test(rules, c(Sex = "Male", Age = "Child"))$lhs, "Age=Child & Sex=Male")
})

test_that("a number stands for its bin", {
  rules <- car(case ~ age + induced, infert, breaks = list(age = c(30, 35)))
  expect_equal(car_test(rules, c(age = 32))$lhs, "age=[30,35)")
  expect_equal(car_test(rules, list(age = "<30", induced = 2))$lhs, "age<30 & induced=2")
})

test_that("a rule that does not exist is refused", {
  rules <- car(Survived ~ ., Titanic)
  refuse <- function(call, words) expect_error(call, words, class = "causalmine_bad_argument")
  refuse(car_test(rules, c(Class = "4th")), "\"Crew\"")
  refuse(car_test(rules, c(Deck = "A")), "`Deck`")
  refuse(car_test(rules, "Male"), "named by their columns")
  refuse(car_test(rules, c("Male", "Child")), "named by their columns")
  refuse(car_test(rules, c(Sex = "Male"), "Maybe"), "\"No\" and \"Yes\"")
  refuse(car_test(rules, c(Sex = "Male"), reference = "Male"), "other values")
  refuse(car_test(rules, c(Sex = "Male"), reference = c(Age = "Child")), "other values")
  refuse(car_test(rules, c(Sex = "Male"), reference = mean), "`reference`")
  refuse(car_controls(rules, 99), "row number")
  refuse(car_matches(rules[0L, ]), "no rows")
  refuse(car_candidates(mtcars), "result of car")
})
