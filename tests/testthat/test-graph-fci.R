pcalg_marks <- function(cor, n, alpha, colliders = "standard", selection_bias = FALSE) {
  fit <- pcalg::fci(
    list(C = cor, n = n), pcalg::gaussCItest, alpha, colnames(cor),
    selectionBias = selection_bias, maj.rule = colliders == "majority",
    conservative = colliders == "conservative"
  )
  structure(fit@amat, type = "pag")
}

test_that("with an oracle the PAG is pcalg's, and that of the true graph", {
  skip_if_not_installed("pcalg")
  set.seed(1)
  same <- replicate(100L, {
    weights <- random_hidden_weights(7L, 2, 3L)
    graph <- oracle_fci(weights)
    expected <- pcalg_marks(population_cor(weights)[1:7, 1:7], oracle_rows, 0.01)
    c(
      identical(as_amat(graph), expected), glance_graph(graph)$extends_to_dag,
      compare_graphs(graph, as_igraph_dag(weights))$wrong_marks == 0L
    )
  })
  expect_true(all(same))
})

test_that("from noisy correlations the marks are pcalg's, under each of its rules", {
  skip_if_not_installed("pcalg")
  set.seed(2)
  rules <- expand.grid(colliders = collider_rules, bias = c(FALSE, TRUE), run = 1:20)
  same <- mapply(function(colliders, bias) {
    cor <- stats::cor(sample_rows(random_weights(9L, 3), 300L))[1:7, 1:7]
    graph <- gaussian_fci(cor, 300, 0.05, colliders, bias)
    identical(as_amat(graph), pcalg_marks(cor, 300, 0.05, colliders, bias))
  }, as.character(rules$colliders), rules$bias)
  expect_true(all(same))
})

test_that("a pair is separated by a node that is adjacent to neither", {
  weights <- weights_of(
    c("h1", "h1", "h2", "h2", "b", "d", "c", "c"), c("a", "b", "d", "e", "e", "a", "b", "d"),
    seq(0.5, 0.85, by = 0.05)
  )
  graph <- oracle_fci(weights)
  expect_identical(separated_by(graph, "a", "e")$given[[1L]], c("b", "c", "d"))
  expect_identical(
    edge_words(graph), c("a <-> b", "b -> e", "c o-> b", "c o-> d", "d -> a", "d <-> e")
  )
})

test_that("selection shows as undirected edges, if it is allowed for", {
  ring <- diag(4L) + 0.3 * (abs(outer(1:4, 1:4, `-`)) %% 2L)
  cor <- stats::cov2cor(solve(ring))
  selected <- gaussian_fci(cor, 1e6, selection_bias = TRUE)
  expect_identical(unique(edge_table(selected)$type), "undirected")
  expect_true(glance_graph(selected)$extends_to_dag)
  expect_error(adjustment_set(selected, "V1", "V2"), "selection")
  expect_output(print(gaussian_fci(cor, 1e6)), "no legal PAG")
})

test_that("a tier gives an arrowhead at the later node, and no tail at the earlier", {
  weights <- weights_of(c("a", "h", "h", "d"), c("b", "b", "c", "c"))
  expect_identical(
    edge_words(oracle_fci(weights, tiers = list(c("a", "b", "d"), "c"))),
    c("a o-> b", "b <-> c", "d o-> c")
  )
  chain <- weights_of(c("a", "b"), c("b", "c"))
  expect_identical(edge_words(oracle_fci(chain, tiers = list("a"))), c("a o-> b", "b -> c"))
  required <- oracle_fci(chain, required = arrows_from("a", "b"))
  expect_identical(edge_words(required), c("a -> b", "b -> c"))
  apart <- oracle_fci(chain, forbidden = arrows_from(c("a", "b"), c("b", "a")))
  expect_identical(graph_conflicts(apart)$kind, "forbidden_dependent")
  expect_false("a" %in% unlist(edge_table(apart)[c("from", "to")]))
})

test_that("with true tiers every mark is true", {
  set.seed(3)
  sound <- replicate(60L, {
    weights <- random_hidden_weights(8L, 2.5, 2L)
    causes <- paths_of(weights)
    order <- colnames(weights)[order(colSums(causes[1:8, 1:8]))]
    graph <- oracle_fci(weights, tiers = list(order[1:2], order[4:5], order[7:8]))
    marks <- as_amat(graph)
    is_cause <- t(causes[1:8, 1:8])
    all(is_cause[marks == 3], !is_cause[marks == 2], nrow(graph_conflicts(graph)) == 0L)
  })
  expect_true(all(sound))
})

test_that("true knowledge is not called a conflict because a dependence was too weak to find", {
  cor <- population_cor(weights_of(c("age", "age"), c("death", "weight"), 0.2))
  for (search in list(gaussian_pc, gaussian_fci)) {
    weak <- search(cor, 1000, required = arrows_from("age", "death"))
    expect_identical(nrow(graph_conflicts(weak)), 0L)
    collider <- population_cor(weights_of(c("death", "weight"), c("age", "age")))
    strong <- search(collider, 1000, required = arrows_from("age", "death"))
    expect_identical(graph_conflicts(strong)$kind, "against_knowledge")
  }
})

test_that("PAGs are compared mark by mark, and a class of DAGs by its PAG", {
  weights <- weights_of(c("a", "h", "h", "d"), c("b", "b", "c", "c"))
  truth <- as_igraph_dag(weights)
  estimate <- data.frame(
    from = c("a", "b", "a"), to = c("b", "c", "d"),
    type = c("partially directed", "directed", "nondirected")
  )
  expect_equal(
    compare_graphs(estimate, truth),
    data.frame(tpr = 2 / 3, fpr = 1 / 3, shd = 3L, wrong_marks = 5L)
  )
  unmarked <- igraph::delete_vertex_attr(truth, "hidden")
  expect_identical(compare_graphs(oracle_fci(weights), unmarked)$shd, 0L)
  y <- weights_of(c("a", "b", "c"), c("c", "c", "d"))
  expect_identical(compare_graphs(gaussian_pc(population_cor(y), 1e6), oracle_fci(y))$shd, 0L)
})

test_that("simulated hidden causes are in the graph and the correlations, and not in the data", {
  set.seed(4)
  simulated <- simulate_copula(20000, 8, binary = 0, ordinal = 0, hidden = 3)
  hidden <- igraph::V(simulated$dag)$hidden
  expect_identical(node_names(simulated$dag)[!hidden], names(simulated$data))
  expect_true(all(igraph::degree(simulated$dag)[hidden] %in% 2:3))
  expect_lt(max(abs(stats::cor(simulated$data) - simulated$cor)), 0.03)
  graph <- gaussian_fci(simulated$cor, oracle_rows)
  expect_identical(compare_graphs(graph, simulated$dag)$wrong_marks, 0L)
})
