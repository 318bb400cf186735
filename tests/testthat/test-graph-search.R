pcalg_arcs <- function(cor, n, alpha, rule, ...) {
  fit <- pcalg::pc(
    list(C = cor, n = n), pcalg::gaussCItest, alpha, colnames(cor),
    maj.rule = rule == "majority", conservative = rule == "conservative", ...
  )
  methods::as(fit@graph, "matrix") + 0
}

test_that("the skeleton is pcalg's, and so are the arrows where nothing conflicts", {
  skip_if_not_installed("pcalg")
  set.seed(1)
  same_skeleton <- same_arrows <- logical()
  for (rule in rep(collider_rules, 100L)) {
    n <- sample(c(60, 500, 5000), 1L)
    alpha <- sample(c(0.001, 0.01, 0.1), 1L)
    cor <- stats::cor(sample_rows(random_weights(sample(4:10, 1L), stats::runif(1L, 1, 3)), n))
    graph <- gaussian_pc(cor, n, alpha, colliders = rule)
    ours <- arc_matrix(graph)
    theirs <- pcalg_arcs(cor, n, alpha, rule)
    same_skeleton <- c(same_skeleton, all((ours + t(ours) > 0) == (theirs + t(theirs) > 0)))
    if (nrow(graph_conflicts(graph)) == 0L) same_arrows <- c(same_arrows, all(ours == theirs))
  }
  expect_true(all(same_skeleton))
  expect_true(all(same_arrows))
  expect_gt(length(same_arrows), 200L)
})

test_that("dense skeletons equal pcalg's on every vector path, with and without a cap", {
  skip_if_not_installed("pcalg")
  set.seed(2)
  for (cap in c(0, 2, Inf, Inf, Inf)) {
    cor <- stats::cor(sample_rows(random_weights(16L, 8) / 2, 20000L))
    fit <- pcalg::skeleton(
      list(C = cor, n = 20000), pcalg::gaussCItest, 0.05, colnames(cor),
      method = "stable.fast", m.max = cap
    )
    for (simd in available_simd()) {
      withr::local_options(causalmine.simd = simd)
      ours <- arc_matrix(gaussian_pc(cor, 20000, 0.05, max_conditioning = cap))
      expect_equal(ours + t(ours) > 0, methods::as(fit@graph, "matrix") > 0)
    }
  }
})

test_that("votes over all subsets at once equal votes over one size at a time", {
  set.seed(8)
  for (cap in c(4L, 100L, 100L)) {
    cor <- stats::cor(sample_rows(random_weights(30L, 8) / 2, 20000L))
    search <- function(pair_n) {
      knowledge <- check_knowledge(NULL, NULL, NULL, colnames(cor))
      options <- check_pc_options(0.1, "majority", cap)
      model <- list(cor = cor, n = 20000, pair_n = pair_n)
      gaussian_search_cpp(model, options, knowledge, runtime_options(2L))$result
    }
    by_size <- search(cor * 0 + 20000)
    for (simd in available_simd()) {
      withr::local_options(causalmine.simd = simd)
      expect_identical(search(NULL), by_size)
    }
  }
})

test_that("a d-separation oracle gives the true CPDAG under every rule", {
  set.seed(3)
  for (i in 1:25) {
    dag <- (random_weights(6L, 2.5) != 0) + 0
    oracle <- list(d_separation_table(dag))
    truth <- true_class(dag)
    for (rule in collider_rules) {
      graph <- tabulated_pc(oracle, colnames(dag), rule)
      expect_equal(arc_matrix(graph), truth)
      expect_identical(nrow(graph_conflicts(graph)), 0L)
    }
  }
})

test_that("population correlations give pcalg's CPDAG of larger graphs", {
  skip_if_not_installed("pcalg")
  set.seed(4)
  for (i in 1:30) {
    weights <- random_weights(25L, 3)
    truth <- pcalg::dag2cpdag(methods::as((weights != 0) + 0, "graphNEL"))
    graph <- gaussian_pc(population_cor(weights), 1e22)
    expect_equal(arc_matrix(graph), methods::as(truth, "matrix") + 0)
  }
})

test_that("small samples from dense graphs give no cycle, in any column order or thread count", {
  set.seed(5)
  conflicts <- 0L
  for (i in 1:40) {
    cor <- stats::cor(sample_rows(random_weights(14L, 5), 150L))
    graph <- gaussian_pc(cor, 150, 0.2)
    expect_sound_graph(graph)
    shuffled <- sample.int(14L)
    other <- gaussian_pc(cor[shuffled, shuffled], 150, 0.2, threads = 1)
    expect_equal(edge_table(other), edge_table(graph))
    expect_identical(graph_conflicts(other), graph_conflicts(graph))
    conflicts <- conflicts + nrow(graph_conflicts(graph))
  }
  expect_gt(conflicts, 40L)
})

test_that("a graph is said to extend to a DAG exactly when one exists", {
  set.seed(6)
  said <- true <- logical()
  for (i in 1:80) {
    graph <- gaussian_pc(stats::cor(sample_rows(random_weights(7L, 4), 100L)), 100, 0.2)
    said[i] <- extends_to_dag(search_record(graph))
    true[i] <- length(extensions_of(arc_matrix(graph))) > 0L
  }
  expect_identical(said, true)
  expect_setequal(said, c(TRUE, FALSE))
})

test_that("colliders that contradict each other equally leave the edge undirected", {
  hidden <- weights_of(c("a", "h", "h", "d"), c("b", "b", "c", "c"))
  graph <- gaussian_pc(population_cor(hidden)[1:4, 1:4], 1e4)
  expect_identical(edge_words(graph), c("a -> b", "b -- c", "d -> c"))
  expect_identical(edge_table(graph)$conflict, c(FALSE, TRUE, FALSE))
  expect_identical(graph_conflicts(graph)$kind, "colliders")
})

test_that("hubs of 30 and 60 neighbours come back whole", {
  for (count in c(30L, 60L)) {
    spokes <- sprintf("s%02d", seq_len(count))
    tips <- sprintf("t%02d", seq_len(count))
    causes <- weights_of(c(spokes, spokes), c(rep("hub", count), tips), 0.5)
    graph <- gaussian_pc(population_cor(causes), 1e6)
    expect_setequal(edge_words(graph), c(paste(spokes, "-> hub"), paste(spokes, "--", tips)))
    expect_output(print(graph), "most relevant conditioning\\s+sets")
    effects <- weights_of(rep("hub", count), spokes)
    expect_identical(edge_words(gaussian_pc(population_cor(effects), 1e4)), paste("hub --", spokes))
  }
})

test_that("a separating set of 30 is found where trying every set is out of reach", {
  between <- sprintf("m%02d", 1:30)
  weights <- weights_of(c(rep("a", 30L), between), c(between, rep("z", 30L)), 0.3)
  graph <- gaussian_pc(population_cor(weights), 1e8)
  expect_setequal(separated_by(graph, "a", "z")$given[[1L]], between)
})

test_that("a vote keeps the commonest marks, gives their shares and closes no cycle", {
  oracle <- function(from, to) d_separation_table(weights_of(from, to, 1, letters[1:4]))
  collider <- oracle(c("a", "b"), c("c", "c"))
  chain <- oracle(c("a", "c", "b"), c("c", "b", "d"))
  graph <- tabulated_pc(list(collider, collider, collider, chain), letters[1:4])
  expect_identical(edge_words(graph), c("a -> c", "b -> c"))
  expect_equal(
    as.list(edge_table(graph)[1L, c("frequency", "forward", "backward")]),
    list(frequency = 1, forward = 0.75, backward = 0)
  )
  set.seed(7)
  for (i in 1:20) {
    tables <- replicate(3L, array(stats::rbeta(6 * 6 * 64, 0.05, 20), c(6, 6, 64)), FALSE)
    expect_sound_graph(tabulated_pc(tables, letters[1:6], "standard"))
  }
})
