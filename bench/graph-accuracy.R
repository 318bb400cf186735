# Errors of the graph searches on the grid of Cui et al., as a share of Copula PC as published.
# Usage: Rscript bench/graph-accuracy.R [--p=10,50] [--sets=50,6] [--seed=2027]

source("bench/common.R")
source("bench/published.R")

sampler <- compile_published_sampler()
variables <- setting("p", c(10L, 50L))
sets <- setting("sets", c(50L, 6L))
set.seed(setting("seed", 2027L))

errors_on <- function(n, p, degree) {
  simulated <- simulate_copula(n, p, degree)
  graphs <- list(
    published = published_pc(published_fit(simulated$data, sampler)),
    copula_pc = copula_pc(simulated$data), copula_boss = copula_boss(simulated$data)
  )
  shd <- vapply(graphs, function(graph) compare_graphs(graph, simulated$dag, cpdag = TRUE)$shd, 0)
  data.frame(p, degree, n, t(shd), empty = igraph::ecount(simulated$dag))
}

# With a bootstrap interval over the data sets.
share_of_published <- function(runs, search) {
  share <- function(rows) sum(runs[[search]][rows]) / sum(runs$published[rows])
  resampled <- replicate(2000L, share(sample(nrow(runs), replace = TRUE)))
  ends <- stats::quantile(resampled, c(0.025, 0.975))
  sprintf("%.3f (%.3f to %.3f)", share(seq_len(nrow(runs))), ends[1L], ends[2L])
}

for (k in seq_along(variables)) {
  grid <- expand.grid(set = seq_len(sets[k]), n = c(500L, 2000L, 5000L), degree = c(2L, 5L))
  runs <- do.call(rbind, Map(errors_on, grid$n, variables[k], grid$degree))
  means <- stats::aggregate(. ~ n + degree, runs[names(runs) != "p"], mean)
  show_table(means, paste0("Mean SHD, p = ", variables[k], ", ", sets[k], " data sets a row"))
  for (search in c("copula_pc", "copula_boss")) {
    cat("\n", search, ": ", share_of_published(runs, search), "\n", sep = "")
  }
}
