every_type <- function() data.frame(from = letters[1:6], to = letters[2:7], type = edge_types$type)

test_that("every type of edge has two marks, which survive each form of the graph", {
  graph <- as_causal_graph(every_type())
  words <- c("a -> b", "b -- c", "c <-> d", "d o-> e", "e o-o f", "f o-- g")
  edges <- edge_table(graph)
  expect_identical(edges$from_mark, c("tail", "tail", "arrow", "circle", "circle", "circle"))
  expect_identical(edges$to_mark, c("arrow", "tail", "arrow", "arrow", "circle", "tail"))
  amat <- as_amat(graph)
  expect_identical(amat[cbind(1:6, 2:7)], c(2, 3, 2, 2, 1, 3))
  expect_identical(amat[cbind(2:7, 1:6)], c(3, 3, 2, 1, 1, 1))
  forms <- list(graph, amat, edges, igraph::graph_from_data_frame(edges))
  if (requireNamespace("dagitty", quietly = TRUE)) forms <- c(forms, list(as_dagitty(graph)))
  for (form in forms) expect_identical(edge_words(as_causal_graph(form)), words)
  expect_output(print(graph), "a <-> b: neither causes the other")
  expect_match(as_dot(graph), "\"e\" [dir=both, arrowtail=odot, arrowhead=normal]", fixed = TRUE)
  expect_error(as_bn(graph), "PAG", class = "causalmine_bad_graph")
  bow <- data.frame(from = "a", to = "b", type = c("directed", "bidirected"))
  expect_error(as_causal_graph(bow), "two different edges", class = "causalmine_bad_graph")
})

test_that("a DAG stays a DAG when it is imported, or has an attribute `type`", {
  chain <- arrows_from(c("a", "b"), c("b", "c"))
  found <- gaussian_pc(population_cor(weights_of(chain$from, chain$to)), 1e4)
  typed <- igraph::graph_from_data_frame(cbind(chain, type = c("activates", "inhibits")))
  for (dag in list(as_causal_graph(chain), typed)) {
    expect_identical(compare_graphs(found, dag, cpdag = TRUE)$shd, 0L)
  }
})

test_that("a graph that igraph has changed answers rightly or says that it cannot", {
  graph <- rank_pc(swiss, alpha = 0.05)
  edges <- edge_table(graph)
  smaller <- igraph::delete_vertices(graph, "Fertility")
  kept <- edges$from != "Fertility" & edges$to != "Fertility"
  expect_equal(edge_table(smaller), edges[kept, ], ignore_attr = "row.names")
  renamed <- igraph::set_vertex_attr(graph, "name", value = rev(names(swiss)))
  for (changed in list(smaller, renamed, igraph::delete_edges(graph, 1L))) {
    expect_error(separated_by(changed, "Education", "Catholic"), class = "causalmine_changed_graph")
    expect_error(summary(as_causal_graph(changed)), class = "causalmine_changed_graph")
    expect_output(print(as_causal_graph(changed)), "changed after the search")
  }
  expect_error(edge_table(igraph::simplify(graph)), "simplify", class = "causalmine_changed_graph")
  expect_identical(edge_words(as_causal_graph(igraph::simplify(graph))), edge_words(graph))
  expect_equal(edge_table(igraph::simplify(graph, edge.attr.comb = "first")), edges)
  coloured <- igraph::set_vertex_attr(graph, "color", value = "red")
  others <- names(swiss)[-5L]
  expect_identical(
    separated_by(coloured, "Catholic", others), separated_by(graph, "Catholic", others)
  )
  pag <- as_causal_graph(every_type())
  for (changed in list(igraph::simplify(pag), igraph::add_edges(pag, c("a", "g")))) {
    expect_error(as_amat(changed), "marks", class = "causalmine_changed_graph")
  }
})

test_that("the result of a wide search grows with the data, and still knows each pair's test", {
  set.seed(1)
  data <- matrix(stats::rnorm(30 * 1200), 30L)
  data[1:3, 2L] <- NA
  graph <- rank_pc(data)
  expect_lt(length(serialize(graph, NULL)), 1200^2)
  names <- node_names(graph)
  wide <- separated_by(graph, names[1L], names[2L])
  expect_equal(wide, separated_by(rank_pc(data[, 1:2]), names[1L], names[2L]))
  expect_gt(wide$p_value, 0.01)
  # Reading the record must not copy the correlations.
  expect_lt(length(serialize(igraph::graph_attr(gaussian_pc(diag(1200), 30)), NULL)), 1200^2)
})
