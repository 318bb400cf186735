test_that("counts give the graph of their rows, as a table, a vector or a column", {
  set.seed(1)
  rows <- simulate_world("tables", 3000, p = 5L)$data
  counts <- as.data.frame(table(rows))
  for (search in list(copula_boss, copula_pc)) {
    expected <- edge_table(search(rows))
    expect_gt(nrow(expected), 2L)
    expect_equal(edge_table(search(table(rows))), expected, tolerance = 0.02)
    expect_equal(edge_table(search(counts, weights = "Freq")), expected, tolerance = 0.02)
    expect_equal(edge_table(search(counts[1:5], weights = counts$Freq)), expected, tolerance = 0.02)
  }
  expect_identical(copula_fit(counts, draws = 4, warmup = 1, weights = "Freq")$n, 3000L)
})

test_that("a table of counts costs its cells", {
  graph <- suppressMessages(copula_boss(Titanic * 1e7))
  expect_identical(search_record(graph)$method$rows, 2201e7)
  expect_true("Sex Survived" %in% adjacencies(graph))
})

# Six independent columns, each of which is much alike within a cluster.
clustered_noise <- function(clusters, size) {
  site <- rep(seq_len(clusters), each = size)
  data <- as.data.frame(replicate(6, rnorm(clusters)[site] + rnorm(clusters * size)))
  data$V5 <- data$V5 > 0
  data$V6 <- letters[cut_normal(data$V6, 1:2 / 3) + 1]
  cbind(data, site)
}

test_that("the searches hold their level with 20 clusters, and still find an edge", {
  set.seed(2)
  edges <- replicate(30, {
    data <- clustered_noise(20, 40)
    found <- list(
      copula_pc(data, alpha = 0.05, max_conditioning = 0, cluster = "site"),
      copula_boss(data, cluster = "site"), copula_pc(data[1:6], alpha = 0.05)
    )
    lengths(lapply(found, adjacencies))
  })
  expect_lte(sum(edges[1, ]), qbinom(0.995, 30 * 15, 0.05))
  expect_lte(sum(edges[2, ]), qbinom(0.995, 30 * 15, 0.005))
  expect_gt(sum(edges[3, ]), 30 * 15 * 0.2)
  data <- transform(clustered_noise(40, 20), V2 = V1 + V2)
  for (search in list(copula_boss, copula_pc, stable_copula_pc)) {
    graph <- search(data, cluster = "site")
    expect_true("V1 V2" %in% adjacencies(graph))
    expect_identical(igraph::V(graph)$name, paste0("V", 1:6))
  }
})

test_that("sampling weights undo the dependence that selection made", {
  set.seed(3)
  joined <- replicate(40, {
    all <- data.frame(a = rnorm(4000), b = rnorm(4000))
    all$c <- all$a + rnorm(4000)
    all$w <- ifelse(all$a * all$b > 0, 1, 5)
    data <- all[runif(4000) < 1 / all$w, ]
    weighted <- adjacencies(copula_pc(data, alpha = 0.05, sampling_weights = "w"))
    c("a b" %in% weighted, "a c" %in% weighted, "a b" %in% adjacencies(copula_pc(data[1:3])))
  })
  expect_lte(sum(joined[1, ]), qbinom(0.995, 40, 0.05))
  expect_true(all(joined[2:3, ]))
})

test_that("a design that cannot be used is refused", {
  data <- cbind(swiss, site = 1, w = -1)
  expect_error(copula_boss(data[-8], cluster = "site"), "two values or more")
  expect_error(copula_boss(data, sampling_weights = "w"), "not negative")
  expect_error(copula_boss(data, cluster = "place"), "`place`")
  expect_error(copula_pc(quick_fit(swiss), cluster = "Catholic"), "need the data")
  expect_error(copula_pc(quick_fit(swiss), weights = 1:47), "copula_fit")
  expect_error(copula_pc(Titanic, cluster = "Class"), "a row for each case")
  expect_error(copula_pc(Titanic, weights = 1:32), "its own counts")
})
