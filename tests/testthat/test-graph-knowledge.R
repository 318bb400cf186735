chain_cor <- matrix(0.6^abs(outer(1:3, 1:3, `-`)), 3L, dimnames = list(NULL, c("a", "b", "c")))
collider_cor <- population_cor(weights_of(c("a", "b"), c("c", "c")))

test_that("a ban in both directions invents no collider", {
  for (rule in collider_rules) {
    ban <- arrows_from(c("a", "c"), c("c", "a"))
    graph <- gaussian_pc(chain_cor, 1000, colliders = rule, forbidden = ban)
    expect_identical(edge_words(graph), c("a -- b", "b -- c"))
    expect_identical(nrow(graph_conflicts(graph)), 0L)
  }
})

test_that("a ban on a pair that nothing separates is obeyed and reported", {
  graph <- gaussian_pc(chain_cor, 1000, forbidden = arrows_from(c("a", "b"), c("b", "a")))
  expect_identical(edge_words(graph), "b -- c")
  expect_identical(graph_conflicts(graph)$kind, "forbidden_dependent")
  expect_match(separated_by(graph, "a", "b")$reason, "kept apart")
})

test_that("a ban in one direction keeps the adjacency", {
  graph <- gaussian_pc(chain_cor[1:2, 1:2], 1000, forbidden = arrows_from("a", "b"))
  expect_identical(edge_words(graph), "b -> a")
})

test_that("no arrow enters the first tier, and the collider there is reported", {
  for (tiers in list(list("c", c("a", "b")), list("c"))) {
    graph <- gaussian_pc(collider_cor, 1000, tiers = tiers)
    expect_identical(edge_words(graph), c("c -> a", "c -> b"))
    conflicts <- graph_conflicts(graph)
    expect_identical(paste(conflicts$from, conflicts$to, conflicts$kind), paste(
      c("a", "b"), "c against_knowledge"
    ))
  }
})

test_that("two opposite edges of a chordless cycle are kept without a directed cycle", {
  precision <- diag(4) - 0.3 * (abs(outer(1:4, 1:4, `-`)) %% 2)
  cor <- structure(stats::cov2cor(solve(precision)), dimnames = list(NULL, letters[1:4]))
  for (second in list(c("c", "d"), c("d", "c"))) {
    required <- arrows_from(c("a", second[1L]), c("b", second[2L]))
    graph <- gaussian_pc(cor, 1e4, required = required)
    expect_true(all(paste(required$from, "->", required$to) %in% edge_words(graph)))
    expect_length(edge_words(graph), 4L)
    expect_sound_graph(graph)
    expect_gt(nrow(graph_conflicts(graph)), 0L)
  }
})

test_that("a required edge between independent variables is present and marked", {
  graph <- gaussian_pc(collider_cor[1:2, 1:2], 1000, required = arrows_from("a", "b"))
  expect_identical(edge_words(graph), "a -> b")
  expect_true(edge_table(graph)$assumed)
  expect_identical(graph_conflicts(graph)$kind, "required_separated")
  expect_identical(separated_by(graph, "a", "b")$reason, "required, but independent given {}")
})

test_that("a pair is never tested given a later tier", {
  cor <- structure(chain_cor, dimnames = list(NULL, c("a", "c", "b")))
  expect_identical(edge_words(gaussian_pc(cor, 1000)), c("a -- c", "b -- c"))
  graph <- gaussian_pc(cor, 1000, tiers = list(c("a", "b"), "c"))
  expect_identical(edge_words(graph), c("a -- b", "a -> c", "b -> c"))
})

test_that("arrows that make a collider of a chain are reported", {
  graph <- gaussian_pc(chain_cor, 1000, required = arrows_from(c("a", "c"), "b"))
  expect_identical(edge_words(graph), c("a -> b", "a -- c", "c -> b"))
  expect_identical(graph_conflicts(graph)$kind, "ruled_out_separator")
})

test_that("tiers bind through a variable that has none", {
  weights <- weights_of(c("late", "other", "free"), c("free", "free", "early"))
  graph <- gaussian_pc(population_cor(weights), 1e4, tiers = list("early", "late"))
  arcs <- arc_matrix(graph)
  expect_false(paths_of(arcs * (1 - t(arcs)))["late", "early"])
  expect_true(any(graph_conflicts(graph)$with_knowledge))
})

test_that("bans that leave only a cycle cost its weakest edge", {
  cor <- replace(chain_cor, c(3L, 7L), 0.5)
  graph <- gaussian_pc(cor, 1e4, forbidden = arrows_from(c("a", "b", "c"), c("b", "c", "a")))
  expect_identical(edge_words(graph), c("b -> a", "c -> b"))
  expect_identical(graph_conflicts(graph)$kind, "forbidden_cycle")
})

test_that("knowledge that is malformed, unknown or contradictory is an error that says why", {
  refuse <- function(pattern, ...) {
    expect_error(gaussian_pc(chain_cor, 1000, ...), pattern, class = "causalmine_error")
  }
  refuse("list of character vectors", tiers = c("a", "b"))
  refuse("`agee`", tiers = list("agee", "b"))
  refuse("repeats `a`", tiers = list("a", c("a", "b")))
  refuse("`from` and `to`", forbidden = data.frame(a = "a", b = "b"))
  refuse("`NA`", required = arrows_from(NA, "b"))
  refuse("`a -> b`", required = arrows_from("a", "b"), forbidden = arrows_from("a", "b"))
  refuse("cycle", required = arrows_from(c("a", "b", "c"), c("b", "c", "a")))
  refuse("cycle", required = arrows_from("a", "a"))
  path <- arrows_from(c("b", "c"), c("a", "b"))
  refuse("`c` a cause of `a`", required = path, tiers = list("a", "c"))
  expect_identical(check_tiers(list("c", "a"), c("a", "b", "c")), c(2L, NA, 1L))
})

# Knowledge that holds for every DAG that follows `order`, and bans besides the arcs in `spared`.
random_knowledge <- function(order, requirable, spared = requirable) {
  p <- length(order)
  cells <- function(mask, share) {
    chosen <- which(mask & stats::runif(p * p) < share, arr.ind = TRUE)
    arrows_from(order[chosen[, 1L]], order[chosen[, 2L]])
  }
  listed <- stats::runif(p) < sample(c(0, 0.6, 1), 1L)
  tiers <- unname(split(order[listed], sort(sample.int(3L, p, replace = TRUE))[listed]))
  list(
    tiers = if (length(tiers) > 1L) tiers, required = cells(requirable, 0.2),
    forbidden = cells(!spared, stats::runif(1L, 0, 0.4))
  )
}

obeys <- function(arcs, knowledge) {
  arrows <- arcs * (1 - t(arcs))
  tiers <- check_tiers(knowledge$tiers, colnames(arcs))
  all(arrows[as.matrix(knowledge$required)] == 1) &&
    all(arcs[as.matrix(knowledge$forbidden)] == 0) &&
    !any((paths_of(arrows) | arcs == 1) & outer(tiers, tiers, `>`), na.rm = TRUE)
}

test_that("random knowledge, right or wrong, is obeyed in any column order", {
  set.seed(1)
  for (i in 1:120) {
    cor <- stats::cor(sample_rows(random_weights(9L, 3), 200L))
    requirable <- upper.tri(cor) & stats::runif(81L) < 0.4
    knowledge <- random_knowledge(sample(colnames(cor)), requirable)
    graph <- do.call(gaussian_pc, c(list(cor, 200, 0.1), knowledge))
    expect_true(obeys(arc_matrix(graph), knowledge))
    expect_sound_graph(graph)
    other <- do.call(gaussian_pc, c(list(cor[9:1, 9:1], 200, 0.1), knowledge))
    expect_identical(edge_words(other), edge_words(graph))
  }
})

test_that("true knowledge gives every arrow that all the DAGs allowed by it share", {
  set.seed(2)
  for (i in 1:80) {
    weights <- random_weights(6L, 2.5)
    order <- colnames(weights)[order(colSums(paths_of(weights)))]
    dag <- (weights != 0) + 0
    knowledge <- random_knowledge(order, dag[order, order] == 1)
    # Meek's rules are complete for knowledge about single arrows, which full tiers are.
    if (length(unlist(knowledge$tiers)) < 6L) knowledge$tiers <- NULL
    graph <- do.call(gaussian_pc, c(list(population_cor(weights), 1e22), knowledge))
    expect_equal(arc_matrix(graph), true_class(dag, function(member) obeys(member, knowledge)))
    expect_identical(nrow(graph_conflicts(graph)), 0L)
  }
})

test_that("Meek's fourth rule is applied", {
  cor <- population_cor(weights_of(c("a", "a", "a", "c", "d"), c("b", "c", "d", "d", "b")))
  graph <- gaussian_pc(cor, 1e8, required = arrows_from(c("c", "d"), c("d", "b")))
  expect_identical(edge_words(graph), c("a -> b", "a -- c", "a -- d", "c -> d", "d -> b"))
})
