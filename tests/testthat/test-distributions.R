# The core's own distribution functions, through the results that rest on them.

test_that("the normal quantile puts an edge's threshold where qnorm() does, far into the tail", {
  edges <- function(z, alpha) {
    r <- tanh(z / sqrt(1e4))
    nrow(edge_table(gaussian_pc(matrix(c(1, r, r, 1), 2L), 1e4 + 3, alpha)))
  }
  for (alpha in c(0.9, 0.05, 1e-5, 1e-30, 1e-250)) {
    z <- qnorm(alpha / 2, lower.tail = FALSE)
    expect_identical(c(edges(z * (1 - 1e-7), alpha), edges(z * (1 + 1e-7), alpha)), 0:1)
  }
})

test_that("the chi-square tail equals pchisq(), far into the tail", {
  # A chain from w through x to y.
  cells <- expand.grid(w = c(TRUE, FALSE), x = c(TRUE, FALSE), y = c(TRUE, FALSE))
  unit <- ifelse(cells$w == cells$x, 3, 1) * ifelse(cells$x == cells$y, 3, 1)
  for (size in c(3, 20, 150)) {
    cells$n <- size * unit
    truth <- chisq.test(xtabs(n ~ x + y, cells), correct = FALSE)$p.value
    found <- ccc_rules(y ~ w + x, cells, weights = n)
    expect_equal(log(found$p_value[found$lhs == "x=TRUE"]), log(truth), tolerance = 1e-9)
  }
})
