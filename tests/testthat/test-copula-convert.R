small_fit <- function() {
  set.seed(1)
  flowers <- datasets::iris[-2L]
  flowers$Petal.Width <- flowers$Petal.Width > 1.5
  copula_fit(flowers, chains = 2, draws = 50)
}

test_that("tidy() summarises the draws of each pair that has a correlation", {
  skip_if_not_installed("generics")
  fit <- small_fit()
  table <- generics::tidy(fit, level = 0.8)
  expect_identical(table$y, c("Petal.Length", "Petal.Width", "Petal.Width"))
  draws <- fit$draws["Sepal.Length", "Petal.Width", ]
  expect_equal(
    unlist(table[2L, c("estimate", "std.error", "conf.low", "conf.high")]),
    c(mean(draws), stats::sd(draws), stats::quantile(draws, c(0.1, 0.9))),
    ignore_attr = TRUE, tolerance = 1e-5
  )
  expect_identical(generics::tidy(fit, conf.level = 0.8), table)
  expect_equal(generics::glance(fit)[c("rows", "draws")], data.frame(rows = 150, draws = 100))
  lone <- copula_fit(iris[4:5], draws = 10)
  expect_identical(c(nrow(generics::tidy(lone)), generics::glance(lone)$max_rhat), c(0, NA))
})

test_that("posterior gets the draws chain by chain", {
  skip_if_not_installed("posterior")
  fit <- small_fit()
  draws <- posterior::as_draws_df(fit)
  expect_identical(posterior::nchains(draws), 2L)
  expect_identical(
    draws[["cor[Sepal.Length,Petal.Width]"]][draws$.chain == 2L],
    fit$draws["Sepal.Length", "Petal.Width", 51:100]
  )
})

test_that("a fit plots as a matrix and as traces, and leaves the device's settings alone", {
  withr::local_pdf(NULL)
  fit <- small_fit()
  before <- graphics::par(c("mar", "mfrow", "cex"))
  expect_silent({
    plot(fit, main = "Title")
    plot(fit, "traces", main = "Title")
    plot(fit, variables = c("Petal.Width", "Sepal.Length"))
    plot(fit, "traces", variables = "Species")
  })
  expect_identical(graphics::par(names(before)), before)
  expect_error(plot(fit, variables = "nowhere"), "`nowhere`", class = "causalmine_bad_argument")
})
