test_that("rates and distance count pairs, with nodes matched by name", {
  truth <- data.frame(from = c("a", "b", "c"), to = c("c", "c", "d"), type = "directed")
  estimate <- data.frame(
    from = c("d", "b", "a"), to = c("a", "c", "c"), type = c("directed", "undirected", "directed")
  )
  expect_equal(compare_graphs(estimate, truth), data.frame(tpr = 2 / 3, fpr = 1 / 3, shd = 3L))
  empty <- gaussian_pc(diag(3), 100)
  expect_identical(compare_graphs(empty, empty), data.frame(tpr = NA_real_, fpr = 0, shd = 0L))
  expect_error(compare_graphs(empty, truth), "lacks `a`", class = "causalmine_bad_graph")
})

test_that("a true DAG is reduced to what a search can find", {
  chain <- arrows_from(c("a", "b"), c("b", "c"))
  cor <- population_cor(weights_of(chain$from, chain$to))
  expect_identical(compare_graphs(gaussian_pc(cor, 1e4), chain)$shd, 0L)
  expect_identical(compare_graphs(gaussian_pc(cor, 1e4), chain, cpdag = FALSE)$shd, 2L)
  expect_identical(compare_graphs(gaussian_pc(cor, 1e4, tiers = list("a")), chain)$shd, 0L)
  expect_identical(compare_graphs(gaussian_pc(cor, 1e4, tiers = list("c")), chain)$shd, 2L)
  backward <- arrows_from(chain$to, chain$from)
  expect_identical(compare_graphs(backward, chain)$shd, 2L)
  expect_identical(compare_graphs(backward, chain, cpdag = TRUE)$shd, 0L)
})

test_that("the distance to a DAG's class is pcalg's", {
  skip_if_not_installed("pcalg")
  set.seed(1)
  for (i in 1:25) {
    weights <- random_weights(12L, 3)
    dag <- methods::as((weights != 0) + 0, "graphNEL")
    graph <- gaussian_pc(stats::cor(sample_rows(weights, 200L)), 200)
    expected <- pcalg::shd(igraph::as_graphnel(graph), pcalg::dag2cpdag(dag))
    expect_equal(compare_graphs(graph, dag)$shd, expected)
  }
})
