test_that("simulated data follow the graph's correlations", {
  set.seed(1)
  simulated <- simulate_copula(20000, 8, degree = 3, binary = 0, ordinal = 0, negative = 0.5)
  expect_lt(max(abs(cor(simulated$data) - simulated$cor)), 0.03)
  weights <- igraph::as_adjacency_matrix(simulated$dag, attr = "weight", sparse = FALSE)
  expect_equal(cov2cor(crossprod(solve(diag(8) - weights))), simulated$cor, ignore_attr = TRUE)
})

test_that("the simulator gives the asked shares, degree and gaps", {
  set.seed(2)
  for (shape in c("random", "scale_free")) {
    simulated <- simulate_copula(500, 200, 4, unordered = 0.1, missing = 0.2, shape = shape)
    expect_true(igraph::is_dag(simulated$dag))
    expect_equal(mean(igraph::degree(simulated$dag)), 4, tolerance = 0.15)
    expect_equal(mean(is.na(simulated$data)), 0.2, tolerance = 0.05)
    kinds <- table(vapply(simulated$data, function(x) class(x)[1], ""))
    expect_identical(c(kinds), c(factor = 20L, integer = 50L, numeric = 80L, ordered = 50L))
  }
  expect_error(simulate_copula(10, 4, binary = 0.9), "sum to at most 1")
})

test_that("an observed cause acts only through its category", {
  set.seed(3)
  simulated <- simulate_copula(20000, 2, degree = 1, binary = 1, ordinal = 0, observed = 1)
  expect_null(simulated$cor)
  expect_gt(abs(cor(simulated$data)[1, 2]), 0.03)
})
