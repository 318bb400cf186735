ties_in <- function(data, weights = NULL) {
  variables <- suppressMessages(code_variables(data, weights, list(), 2L))
  word_ties(find_ties(variables, weights, 2L), quote = "")
}

test_that("bands, roundings and copies are found at every size", {
  set.seed(1)
  for (rows in c(300L, 30000L)) {
    x <- rnorm(rows, 50, 12)
    derived <- list(
      `z cuts or rounds x` = cut(x, 4), `z cuts or rounds x` = as.character(cut(x, 4)),
      `z cuts or rounds x` = x > 43.21, `z cuts or rounds x` = round(x, -1),
      `z says the same as x` = -exp(x / 10)
    )
    for (k in seq_along(derived)) {
      expect_equal(ties_in(data.frame(x, noise = rnorm(rows), z = derived[[k]])), names(derived)[k])
    }
  }
})

test_that("groupings, indicators and follow-up questions are told apart", {
  set.seed(1)
  site <- sample(letters[1:12], 2000, TRUE)
  smoker <- coin(2000, 0.3)
  expect_equal(
    ties_in(data.frame(site, region = site %in% c("a", "e", "f"))),
    "region groups the values of site"
  )
  expect_equal(ties_in(data.frame(site, e = site == "e")), "e marks one value of site")
  expect_equal(
    ties_in(data.frame(smoker, cigarettes = smoker * (1 + rpois(2000, 12)))),
    "smoker cuts or rounds cigarettes"
  )
  expect_equal(
    ties_in(data.frame(smoker, since = ifelse(smoker & coin(2000, 0.9), runif(2000), NA))),
    "since is recorded for only one value of smoker"
  )
  expect_equal(ties_in(data.frame(heavy = smoker & coin(2000), smoker)), "heavy implies smoker")
})

test_that("the dummies of two factors make two sets", {
  set.seed(1)
  factors <- data.frame(a = factor(sample(30, 2000, TRUE)), b = factor(sample(30, 2000, TRUE)))
  dummies <- as.data.frame(model.matrix(~ a + b, factors)[, -1L])
  ties <- find_ties(code_variables(dummies, NULL, list(), 2L), NULL, 2L)
  expect_equal(ties$kind, rep("dummies", 2L))
  expect_setequal(ties$columns, list(paste0("a", 2:30), paste0("b", 2:30)))
})

test_that("totals are found among other numbers, also with missing parts", {
  set.seed(1)
  data <- data.frame(a = rnorm(3000), b = 3 * rexp(3000), c = rpois(3000, 2), d = rnorm(3000))
  data$a[1:300] <- NA
  expect_equal(ties_in(transform(data, total = a + b)), "total is the sum of a and b")
  expect_setequal(
    ties_in(transform(data, part = a + b, whole = a + b + c)),
    c("part is the sum of a and b", "whole is the sum of a, b and c")
  )
  expect_equal(ties_in(transform(data, rest = 100 - b - d)), "b, d and rest add up to a constant")
  expect_length(ties_in(transform(data, near = a + b + rnorm(3000, sd = 0.3))), 0L)
})

test_that("columns that are only strongly related, or rare, are not tied", {
  set.seed(1)
  for (rows in c(40L, 400L, 20000L)) {
    z <- rnorm(rows)
    data <- data.frame(
      z, close = z + rnorm(rows, sd = 0.3), flag = z + rnorm(rows, sd = 0.5) > 0,
      rare = matrix(coin(20 * rows, 3 / rows), rows), holes = replace(rnorm(rows), -(1:3), NA)
    )
    expect_length(ties_in(data), 0L)
  }
})

test_that("weights count as repeated rows", {
  cells <- data.frame(a = c("p", "q", "r", "s"), b = c("u", "v", "u", "v"))
  expect_length(ties_in(cells), 0L)
  expect_equal(ties_in(cells, rep(50, 4L)), "b groups the values of a")
})
