test_that("the summary says what was done to the data and what was asked for", {
  data <- transform(infert, case = replace(case, 1:3, NA), blank = NA)
  rules <- car(
    case ~ age + parity + induced + spontaneous + blank, data,
    breaks = list(age = 30), never_control = "induced", always_control = "education", alpha = 0.1
  )
  words <- summary(rules)
  expect_match(words$data, "245 rows and 4 possible causes of case (0: 165; 1: 80)", fixed = TRUE)
  expect_match(words$data, "3 rows without an outcome. No value was observed for blank.")
  expect_match(words$data, "age (<30, >=30)", fixed = TRUE)
  expect_match(
    words$method, "level 90%.*always controlled for education.*never controlled for induced"
  )
  expect_match(words$result, paste("raises the odds,", nrow(rules)))
  expect_output(print(words), "Assumptions")
})

test_that("the summary of the paired method admits that it adjusts for nothing", {
  set.seed(1)
  words <- summary(car(Survived ~ ., Titanic, "paired", controls = "Sex"))
  expect_match(words$method, "no adjustment for multiple tests.*fixed as Sex")
})
