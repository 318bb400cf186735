bins_of <- function(x, ...) {
  data <- data.frame(x, y = seq_along(x) %% 2L == 0L)
  candidates <- car_candidates(suppressMessages(car(y ~ x, data, min_support = 0, ...)))
  sizes <- stats::setNames(candidates$exposed, candidates$lhs)[!duplicated(candidates$lhs)]
  sizes[sort(names(sizes), method = "radix")]
}

test_that("each bin holds the rows that its label says", {
  set.seed(1)
  columns <- list(
    rnorm(5000), rlnorm(5000, 10, 3), 1e9 + runif(5000), rpois(5000, 3), rnorm(50) * 1e-8,
    c(rep(40, 2000), runif(3000, 0, 80)), c(-Inf, Inf, rnorm(500)), c(rep(Inf, 300), rnorm(500))
  )
  for (x in columns) {
    sizes <- bins_of(x)
    tests <- sub("^x=\\[(.*),(.*)\\)$", "x >= \\1 & x < \\2", names(sizes))
    tests <- sub("^x=", "x == ", sub("^x=\\((.*),(.*)\\)$", "x > \\1 & x < \\2", tests))
    counted <- vapply(sub("<-", "< -", tests), function(test) sum(eval(str2lang(test))), 0)
    expect_equal(unname(counted), unname(sizes))
    expect_equal(sum(sizes), length(x))
  }
})

test_that("cuts are round numbers near the quantiles", {
  expect_equal(
    bins_of((1:4000 - 0.5) / 40.3),
    c(`x<25` = 1007, `x=[25,50)` = 1008, `x=[50,74)` = 967, `x>=74` = 1018), tolerance = 0.002
  )
  expect_named(bins_of(1:4000 + 0.5, bins = 2), c("x<2000", "x>=2000"))
  expect_named(bins_of(rep(c(1, 2, 5), 100)), c("x=1", "x=2", "x=5"))
})

test_that("breaks are used as given, in the column's own units", {
  expect_equal(
    bins_of(c(1:20, 41:60), breaks = list(x = c(10, 30, 40, 100))),
    c(`x<10` = 9, `x=[10,30)` = 11, `x=[40,100)` = 20)
  )
  days <- as.Date("2020-01-01") + 0:99
  expect_equal(
    bins_of(days, breaks = list(x = days[32])), c(`x<2020-02-01` = 31, `x>=2020-02-01` = 69)
  )
})

test_that("bins depend on the weighted distribution alone", {
  set.seed(1)
  x <- round(rnorm(9000), 4)
  counts <- rpois(9000, 1) + 1
  bin <- function(x, counts) bin_columns(read_columns(list(x = x), 1), counts, NULL, NULL, 2)
  expect_identical(bin(x, counts), bin(sample(rep(x, counts)), NULL))
  expect_true(all(bin(x, counts)$x$lowest %in% x))
})

test_that("names and values that look like a rule's own signs stay apart", {
  set.seed(1)
  data <- list2DF(list(
    a = sample(c("b=c", "R & D"), 400, TRUE), `a=b` = sample(c("c", "\u00e9"), 400, TRUE),
    y = coin(400)
  ))
  candidates <- car_candidates(car(y ~ ., data, max_length = 1))
  expect_setequal(candidates$lhs, c("a=b=c", "a=\"R & D\"", "`a=b`=c", "`a=b`=\u00e9"))
  expect_true(all(subset(car_matches(candidates, "`a=b`=c"), .exposed)$`a=b` == "c"))
})

test_that("a control with more than 255 values is matched exactly", {
  set.seed(1)
  site <- sample(400, 20000, TRUE)
  risk <- plogis(rnorm(400, sd = 1.5))[site]
  data <- data.frame(site = factor(site), x = coin(20000, risk), y = coin(20000, risk))
  tested <- car_test(car(y ~ ., data), c(x = TRUE))
  expect_equal(tested$odds_ratio, unname(mantelhaen.test(data$x, data$y, site)$estimate))
})
