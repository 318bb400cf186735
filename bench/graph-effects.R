# How often the interval of causal_effect(graph =) covers the total effect, when the graph is learnt
# from the same rows. The models are linear, so that the truth is known exactly.
# Usage: Rscript bench/graph-effects.R [--sets=100] [--columns=6,20,50] [--rows=500] [--seed=2027]
#   [--search=copula_boss]

source("bench/common.R")

one_effect <- function(columns) {
  repeat {
    simulated <- simulate_copula(setting("rows", 500L), columns, binary = 0, ordinal = 0)
    weights <- igraph::as_adjacency_matrix(simulated$dag, attr = "weight", sparse = FALSE)
    total <- solve(diag(columns) - weights) - diag(columns)
    pairs <- which(abs(total) > 1e-9, arr.ind = TRUE)
    if (nrow(pairs) > 0L) break
  }
  pair <- colnames(weights)[pairs[sample.int(nrow(pairs), 1L), ]]
  truth <- total[pair[1L], pair[2L]]
  graph <- match.fun(setting("search", "copula_boss"))(simulated$data)
  effect <- causal_effect(stats::reformulate(pair[1L], pair[2L]), simulated$data, graph = graph)
  interval <- range(effect$conf_low, effect$conf_high)
  naive <- range(effect$naive_low, effect$naive_high)
  c(
    identified = effect$identified[1L], covers = findInterval(truth, interval) == 1L,
    naive_covers = findInterval(truth, naive) == 1L, width = diff(interval),
    naive_width = diff(naive)
  )
}

rows <- lapply(setting("columns", c(6L, 20L, 50L)), function(columns) {
  set.seed(setting("seed", 2027L))
  runs <- replicate(setting("sets", 100L), one_effect(columns))
  data.frame(columns, t(rowMeans(runs[1:3, ])), t(apply(runs[4:5, ], 1L, stats::median)))
})
show_table(do.call(rbind, rows), "Shares of the data sets, and median widths")
