odd_names <- c("a b", "q\"uote -> x; }", "back\\slash &amp;", "\u00e9t\u00e9", "1", "% alone")

# Three arrows, an undirected edge and an isolated node.
odd_graph <- function(names = odd_names) {
  weights <- weights_of(names[c(1, 2, 3, 5)], names[c(3, 3, 4, 1)], names = names)
  gaussian_pc(population_cor(weights), 1e4)
}

expect_same_graph <- function(other, graph) {
  back <- as_causal_graph(other)
  testthat::expect_identical(edge_words(back), edge_words(graph))
  testthat::expect_identical(compare_graphs(graph, other), data.frame(tpr = 1, fpr = 0, shd = 0L))
}

test_that("a collider keeps its arrows through a matrix, a table and igraph", {
  graph <- odd_graph(letters[1:6])
  expect_identical(edge_words(graph), c("a -> c", "a -- e", "b -> c", "c -> d"))
  amat <- as_amat(graph)
  expect_identical(c(amat["c", "a"], amat["a", "c"], amat["a", "e"], amat["e", "a"]), c(1, 0, 1, 1))
  for (form in list(amat, edge_table(graph), igraph::graph_from_adjacency_matrix(t(amat)))) {
    expect_same_graph(form, graph)
  }
  expect_error(as_causal_graph(diag(2)), "plain matrix", class = "causalmine_bad_argument")
  expect_error(as_causal_graph(arrows_from("a", "a")), class = "causalmine_bad_graph")
})

test_that("pcalg gives the same matrix, and its ida() takes our graph", {
  skip_if_not_installed("pcalg")
  cor <- population_cor(weights_of(c("a", "b", "c", "e"), c("c", "c", "d", "a")))
  graph <- gaussian_pc(cor, 1e4)
  fit <- pcalg::pc(list(C = cor, n = 1e4), pcalg::gaussCItest, 0.01, colnames(cor))
  expect_identical(as_amat(graph), unclass(methods::as(fit, "amat")))
  forms <- list(fit, fit@graph, methods::as(fit, "amat"), methods::as(fit, "matrix"))
  for (form in forms) expect_same_graph(form, graph)
  expect_equal(pcalg::ida(1, 4, cor, igraph::as_graphnel(graph)), pcalg::ida(1, 4, cor, fit@graph))
  expect_equal(pcalg::ida(3, 4, cor, igraph::as_graphnel(graph)), cor[3, 4])
})

test_that("pcalg's adjustment() takes our matrix, with and without knowledge", {
  skip_if_not_installed("pcalg")
  skip_if_not_installed("dagitty")
  cor <- population_cor(weights_of(c("a", "z", "z", "x"), c("x", "x", "y", "y")))
  sets <- pcalg::adjustment(as_amat(gaussian_pc(cor, 1e4)), "cpdag", 2, 3, "minimal")
  expect_identical(unname(sets), list(4L))
  known <- gaussian_pc(cor[-1, -1], 1e4, tiers = list("z", "x", "y"))
  expect_identical(unname(pcalg::adjustment(as_amat(known), "pdag", 1, 2, "minimal")), list(3L))
})

test_that("bnlearn takes the graph and gives it back", {
  skip_if_not_installed("bnlearn")
  graph <- odd_graph()
  network <- as_bn(graph)
  expect_identical(bnlearn::nodes(network), odd_names)
  expect_setequal(bnlearn::parents(network, odd_names[3]), odd_names[1:2])
  expect_same_graph(network, graph)
  expect_identical(compare_graphs(graph, bnlearn::cextend(network))$shd, 0L)
  expect_identical(bnlearn::narcs(as_bn(gaussian_pc(diag(2), 100))), 0L)
})

test_that("dagitty takes the graph and gives it back, or refuses a name that it cannot hold", {
  skip_if_not_installed("dagitty")
  graph <- odd_graph()
  expect_setequal(dagitty::parents(as_dagitty(graph), odd_names[3]), odd_names[1:2])
  expect_same_graph(as_dagitty(graph), graph)
  expect_identical(nrow(edge_table(as_causal_graph(as_dagitty(gaussian_pc(diag(2), 100))))), 0L)
  for (name in c("node", "ends in \\", "two\nlines")) {
    expect_error(as_dagitty(arrows_from("a", name)), "Rename", class = "causalmine_bad_graph")
  }
  expect_error(as_causal_graph(dagitty::dagitty("dag { a <-> b }")), "hidden")
})

test_that("Graphviz draws every name as text, with the same arrows", {
  skip_if(Sys.which("dot") == "", "Graphviz is not installed")
  file <- withr::local_tempfile()
  writeLines(as_dot(odd_graph()), file, useBytes = TRUE)
  # A sanitizer that was preloaded into R must not judge Graphviz.
  withr::local_envvar(LD_PRELOAD = NA)
  svg <- system2("dot", c("-Tsvg", file), stdout = TRUE)
  Encoding(svg) <- "UTF-8"
  labels <- sub(".*>(.*)</text>", "\\1", grep("</text>", svg, value = TRUE))
  entities <- c("&quot;" = "\"", "&gt;" = ">", "&#45;" = "-", "&amp;" = "&")
  for (entity in names(entities)) labels <- gsub(entity, entities[[entity]], labels, fixed = TRUE)
  expect_setequal(grep("^0[.]", labels, value = TRUE, invert = TRUE), odd_names)
  expect_length(grep("class=\"edge\"", svg), 4L)
  expect_length(grep("<polygon fill=\"black\"", svg), 3L)
  expect_match(as_dot(arrows_from("a", "c")), "\"a\" -> \"c\" [dir=forward]", fixed = TRUE)
})

test_that("tidy() and glance() work through generics", {
  skip_if_not_installed("generics")
  graph <- odd_graph()
  tidied <- generics::tidy(graph)[c("from", "to", "estimate", "p.value")]
  edges <- edge_table(graph)[c("from", "to", "strength", "p_value")]
  expect_identical(unname(tidied), unname(edges))
  expect_equal(
    as.list(generics::glance(graph)[c("nodes", "edges", "directed", "extends_to_dag")]),
    list(nodes = 6, edges = 4, directed = 3, extends_to_dag = TRUE)
  )
})
