test_that("argument checks name the argument and the value", {
  alpha <- 1
  expect_error(check_probability(alpha), "`alpha` must be one number in \\(0, 1\\), not 1")
  expect_error(check_count(2.5, name = "draws"), "`draws`", class = "causalmine_bad_argument")
  expect_error(check_flag(NA, "x"), "TRUE or FALSE, not NA")
  expect_error(check_choice("z", c("a", "b"), "method"), "one of \"a\", \"b\"")
  expect_error(check_dots_empty(alhpa = 1), "`alhpa`")
})

test_that("argument checks return the type that the core takes", {
  expect_identical(check_count(Inf, max = Inf), .Machine$integer.max)
  expect_identical(check_number(1L, 0, 1), 1)
  expect_identical(check_choice(c("a", "b"), c("a", "b")), "a")
})
