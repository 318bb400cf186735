# Plain-R truth for graphs with hidden causes. In a matrix of marks, [a, b] is the mark at b, coded
# as in pcalg's amat.pag.

is_d_separated <- function(dag, pair, given) {
  p <- nrow(dag)
  ancestor <- paths_of(dag) | diag(p) == 1
  moral <- tcrossprod(dag * rep(rowSums(ancestor[, c(pair, given)]) > 0, each = p) + diag(p))
  moral[given, ] <- 0
  !paths_of(moral)[pair[1L], pair[2L]]
}

subsets_of <- function(nodes) {
  members <- function(bits) nodes[intToBits(bits)[seq_along(nodes)] == 1]
  lapply(seq_len(2^length(nodes)) - 1L, members)
}

# A DAG on `p` observed nodes, followed by `hidden` causes of two of them each.
random_hidden_weights <- function(p, degree, hidden) {
  names <- c(sprintf("v%02d", seq_len(p)), sprintf("h%d", seq_len(hidden)))
  weights <- matrix(0, p + hidden, p + hidden, dimnames = list(names, names))
  weights[seq_len(p), seq_len(p)] <- random_weights(p, degree)
  for (cause in p + seq_len(hidden)) weights[cause, sample.int(p, 2L)] <- stats::runif(2L, 0.5, 0.9)
  weights
}

as_igraph_dag <- function(weights) {
  dag <- igraph::graph_from_adjacency_matrix((weights != 0) + 0)
  igraph::set_vertex_attr(dag, "hidden", value = startsWith(colnames(weights), "h"))
}

# With so many rows, only the partial correlations that the graph makes zero pass for zero.
oracle_rows <- 1e20

oracle_fci <- function(weights, ...) {
  shown <- !startsWith(colnames(weights), "h")
  gaussian_fci(population_cor(weights)[shown, shown], oracle_rows, ...)
}

# The definition: pcalg finds a MAG with the marks, and an oracle on that MAG gives the same PAG.
is_legal_pag <- function(graph) {
  marks <- as_amat(graph)
  attr(marks, "type") <- NULL
  mag <- pcalg::pag2magAM(marks, 1L, max.chordal = 50L)
  twins <- which(mag == 2 & t(mag) == 2 & upper.tri(mag), arr.ind = TRUE)
  p <- nrow(mag)
  dag <- matrix(0, p + nrow(twins), p + nrow(twins))
  dag[seq_len(p), seq_len(p)] <- mag == 2 & t(mag) == 3
  dag[cbind(p + seq_len(nrow(twins)), c(twins))] <- 1
  if (any(diag(paths_of(dag)))) {
    return(FALSE)
  }
  cor <- population_cor(dag * stats::runif(length(dag), 0.4, 0.9))[seq_len(p), seq_len(p)]
  all(as_amat(gaussian_fci(cor, oracle_rows)) == marks)
}
