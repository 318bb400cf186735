test_that("a true graph is rejected at the stated level, with hidden nodes too", {
  set.seed(1)
  rejected <- replicate(60L, {
    simulated <- simulate_copula(400, 7, hidden = 1)
    !suppressMessages(check_graph(simulated$dag, simulated$data, alpha = 0.1))$consistent
  })
  expect_lte(sum(rejected), stats::qbinom(0.99, 60L, 0.1))
})

test_that("the missing edge is the worst offender, in a DAG, a class and a PAG", {
  set.seed(2)
  truth <- arrows_from(c("a", "b", "c", "d", "a"), c("c", "c", "d", "e", "e"))
  weights <- weights_of(truth$from, truth$to)
  data <- data.frame(sample_rows(weights, 1000L), unrelated = "text")
  data$e <- data$e > 0
  wrong <- weights_of(truth$from[-5L], truth$to[-5L])
  for (graph in list(truth[-5L, ], gaussian_pc(population_cor(wrong), 1e6), oracle_fci(wrong))) {
    check <- check_graph(graph, data)
    expect_false(check$consistent)
    expect_identical(nrow(check$tests), 6L)
    expect_output(print(check), "reject the graph.*\n  a and e given \\{d\\}")
  }
  expect_output(print(check_graph(truth, copula_fit(data[1:5]), alpha = 0.01)), "do not reject")
})

test_that("a graph that cannot be tested says so", {
  expect_output(print(check_graph(arrows_from("Sex", "Age"), Titanic)), "no independence")
  expect_error(check_graph(arrows_from("wt", "speed"), mtcars), "`speed`")
  cycle <- arrows_from(c("wt", "hp", "mpg"), c("hp", "mpg", "wt"))
  expect_error(check_graph(cycle, mtcars), "cycle", class = "causalmine_bad_graph")
})
