# Errors of the graph searches where the data are no Gaussian copula, and on three known networks.
# Usage: Rscript bench/graph-worlds.R [--sets=4] [--missing=0,0.2] [--seed=2027]

source("bench/common.R")
source("tests/testthat/helper-worlds.R")

pairs_of <- function(edges) paste(pmin(edges$from, edges$to), pmax(edges$from, edges$to))

errors_on <- function(data, dag) {
  truth <- pairs_of(if (is.data.frame(dag)) dag else igraph::as_data_frame(dag))
  errors <- vapply(list(boss = copula_boss, pc = copula_pc), function(search) {
    graph <- suppressWarnings(suppressMessages(search(data)))
    c(compare_graphs(graph, dag, cpdag = TRUE)$shd, sum(!pairs_of(edge_table(graph)) %in% truth))
  }, c(0, 0))
  c(
    boss = errors[[1L]], "boss false" = errors[[2L]], pc = errors[[3L]],
    "pc false" = errors[[4L]], empty = length(truth)
  )
}

cells <- expand.grid(
  rows = c(1000L, 20000L), missing = setting("missing", c(0, 0.2)), world = names(worlds),
  stringsAsFactors = FALSE
)
cells <- cells[cells$missing == 0 | cells$rows == 20000L, 3:1]
errors <- t(mapply(cells$world, cells$rows, cells$missing, FUN = function(world, rows, missing) {
  rowMeans(vapply(seq_len(setting("sets", 4L)), function(set) {
    set.seed(setting("seed", 2027L) + set)
    do.call(errors_on, unname(simulate_world(world, rows, missing = missing)))
  }, numeric(5L)))
}))
show_table(cbind(cells, errors), "Mean SHD, and false adjacencies")
cat("\nSummed over the complete cells:\n")
print(colSums(errors[cells$missing == 0, ]))

for (name in setting("networks", c("asia", "alarm", "insurance"))) {
  data <- read_public_data(name, colClasses = "factor")
  if (!is.null(data)) cat(name, errors_on(data, read_public_data(paste0(name, "_edges"))), "\n")
}
