titanic_rows <- function() {
  cells <- as.data.frame(Titanic, stringsAsFactors = FALSE)
  cells[rep(seq_len(nrow(cells)), cells$Freq), 1:4]
}

test_that("discrete columns are counted in the engine, and give the graph of all rows", {
  rows <- titanic_rows()
  expected <- edge_table(copula_boss(rows))
  table <- lazy_table(rows)
  expect_equal(edge_table(copula_boss(table)), expected, tolerance = 1e-4)
  withr::local_options(causalmine.sample_rows = 100)
  expect_identical(sum(read_lazy_table(table, NULL, counts = TRUE)$weights), 2201)
  expect_equal(edge_table(expect_silent(copula_boss(table))), expected, tolerance = 1e-4)

  cells <- lazy_table(as.data.frame(Titanic, stringsAsFactors = FALSE))
  expect_equal(edge_table(copula_boss(cells, weights = "Freq")), expected, tolerance = 1e-4)
  expect_error(copula_boss(cells, weights = 1:32), "name of a column")
})

test_that("other tables are sampled in the engine, at the size that is set", {
  set.seed(1)
  a <- sort(rnorm(5000L))
  table <- lazy_table(data.frame(a = a, b = a + rnorm(5000L), c = rnorm(5000L)))
  withr::local_options(causalmine.sample_rows = 500)
  graph <- NULL
  expect_message(graph <- copula_pc(table), "500 of the table's 5,000", class = "causalmine_sample")
  expect_output(print(summary(graph)), "random\\s+sample\\s+of\\s+500")
  expect_true(igraph::are_adjacent(graph, "a", "b") || igraph::are_adjacent(graph, "b", "a"))
  expect_message(rank_pc(table), class = "causalmine_sample")
  expect_message(check_graph(graph, table), class = "causalmine_sample")

  # The engine's draw has no seed, so the bound is six standard errors.
  drawn <- suppressMessages(read_lazy_table(table, NULL, counts = TRUE))$frame
  expect_identical(nrow(drawn), 500L)
  expect_lt(abs(mean(drawn$a) - mean(a)), 6 / sqrt(500))
  expect_error(causal_effect(b ~ a, table, controls = "c"), "lazy table.*collect")
})
