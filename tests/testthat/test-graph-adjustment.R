# NULL where there is no set.
set_or_null <- function(graph, x, y, type = "optimal") {
  set <- tryCatch(
    suppressMessages(adjustment_set(graph, x, y, type)),
    causalmine_not_identified = function(condition) NULL
  )
  if (!is.null(set)) match(set, node_names(as_causal_graph(graph)))
}

# The adjustment criterion of Shpitser, VanderWeele and Robins, in a DAG.
is_valid_set <- function(dag, x, y, set) {
  descends <- paths_of(dag) | diag(nrow(dag)) == 1
  causal <- setdiff(which(descends[x, ] & descends[, y]), x)
  dag[x, causal] <- 0
  !any(descends[causal, set]) && is_d_separated(dag, c(x, y), set)
}

test_that("a set is given exactly when one is valid in every DAG of the class", {
  set.seed(1)
  found <- replicate(120L, {
    dag <- (random_weights(6L, 2.5) != 0) + 0
    told <- dag * (stats::runif(36L) < 0.2)
    class <- true_class(dag, function(member) all(member >= told))
    members <- extensions_of(class)
    pair <- sample.int(6L, 2L)
    is_valid <- function(set) all(vapply(members, is_valid_set, NA, pair[1L], pair[2L], set))
    graph <- igraph::graph_from_adjacency_matrix(class)
    names <- colnames(dag)[pair]
    optimal <- set_or_null(graph, names[1L], names[2L])
    if (is.null(optimal)) {
      expect_false(any(vapply(subsets_of(setdiff(1:6, pair)), is_valid, NA)))
    } else {
      minimal <- set_or_null(graph, names[1L], names[2L], "minimal")
      smaller <- lapply(minimal, function(node) setdiff(minimal, node))
      expect_true(is_valid(optimal) && is_valid(minimal) && !any(vapply(smaller, is_valid, NA)))
    }
    !is.null(optimal)
  })
  expect_gt(min(sum(found), sum(!found)), 30L)
})

test_that("the optimal set and the possible effects are pcalg's", {
  skip_if_not_installed("pcalg")
  set.seed(2)
  for (run in 1:40) {
    weights <- random_weights(9L, 2.5)
    cor <- population_cor(weights)
    graph <- gaussian_pc(cor, oracle_rows)
    paths <- which(paths_of(weights), arr.ind = TRUE)
    pair <- unname(paths[sample.int(nrow(paths), 1L), ])
    names <- colnames(cor)[pair]
    expected <- tryCatch(
      sort(as.integer(pcalg::optAdjSet(as_amat(graph), pair[1L], pair[2L]))),
      error = function(condition) NULL
    )
    expect_identical(set_or_null(graph, names[1L], names[2L]), expected)
    answers <- find_adjustments(read_causal_graph(graph), names[1L], names[2L], TRUE)
    effects <- vapply(answers, function(answer) {
      given <- c(names[1L], answer$optimal)
      if (answer$verdict == "adjusted") solve(cor[given, given], cor[given, names[2L]])[1L] else 0
    }, 0)
    ida <- pcalg::ida(pair[1L], pair[2L], cor, igraph::as_graphnel(graph))
    expect_setequal(round(effects, 8L), round(ida, 8L))
  }
})

test_that("in a PAG a set is given exactly when pcalg accepts one, and it is valid in truth", {
  skip_if_not_installed("pcalg")
  set.seed(3)
  causal <- replicate(60L, {
    weights <- random_hidden_weights(7L, 2, 2L)
    graph <- oracle_fci(weights)
    marks <- as_amat(graph)
    # pcalg::gac() wrongly accepts sets for x o-> y, so the pair is a cause and its effect.
    paths <- which(paths_of(marks == 2 & t(marks) == 3), arr.ind = TRUE)
    if (nrow(paths) == 0L) {
      return(FALSE)
    }
    pair <- unname(paths[sample.int(nrow(paths), 1L), ])
    accepts <- function(set) pcalg::gac(marks, pair[1L], pair[2L], set, "pag")$gac
    set <- set_or_null(graph, colnames(marks)[pair[1L]], colnames(marks)[pair[2L]])
    if (is.null(set)) {
      expect_false(any(vapply(subsets_of(setdiff(1:7, pair)), accepts, NA)))
    } else {
      expect_true(accepts(set) && is_valid_set((weights != 0) + 0, pair[1L], pair[2L], set))
    }
    !is.null(set)
  })
  expect_gt(sum(causal), 10L)
})

test_that("in DAGs with hidden nodes, CPDAGs and PAGs, the minimal set is one of dagitty's", {
  skip_if_not_installed("dagitty")
  set.seed(4)
  for (run in 1:60) {
    weights <- random_hidden_weights(8L, 2.5, 3L)
    names <- sample(colnames(weights)[1:8], 2L)
    cpdag <- gaussian_pc(population_cor(weights), oracle_rows)
    for (graph in list(as_igraph_dag(weights), cpdag, oracle_fci(weights))) {
      sets <- dagitty::adjustmentSets(as_dagitty(graph), names[1L], names[2L])
      ours <- set_or_null(as_dagitty(graph), names[1L], names[2L], "minimal")
      expect_identical(is.null(ours), length(sets) == 0L)
      ours <- unlist(names(as_dagitty(graph)))[ours]
      expect_identical(any(vapply(sets, setequal, NA, ours)), length(sets) > 0L)
    }
  }
})

test_that("the reason is given where there is no set", {
  refuses <- function(graph, why) {
    expect_error(adjustment_set(graph, "x", "y"), why, class = "causalmine_not_identified")
  }
  refuses(data.frame(from = "x", to = "y", type = "undirected"), "direction is open")
  refuses(data.frame(from = "x", to = "y", type = "partially directed"), "hidden common cause")
  refuses(as_igraph_dag(weights_of(c("h", "h", "x"), c("x", "y", "y"))), "No set of observed")
  refuses(arrows_from("y", "x"), "the effect is zero")
  fork <- arrows_from("z", c("x", "y"))
  expect_message(expect_identical(adjustment_set(fork, "x", "y"), "z"), "does not cause")
  cycle <- arrows_from(c("x", "y", "z"), c("y", "z", "x"))
  expect_error(adjustment_set(cycle, "x", "y"), "cycle", class = "causalmine_bad_graph")
  expect_error(adjustment_set(fork, "x", "w"), "`outcome` names `w`, which the graph")
  expect_error(adjustment_set(fork, "x", "x"), "must differ")
})
