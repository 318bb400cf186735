#' The edges of a graph as a table
#'
#' @param graph A [causal_graph], the result of a search.
#' @return A data frame with a row per edge and these columns:
#' * `from`, `to`: the names of its ends. In an undirected edge `from` is the first by name.
#' * `type`: `"directed"` or `"undirected"`.
#' * `strength`: the partial correlation of the two, given the other parents of `to` and those of
#'   its undirected neighbours that are adjacent to `from` (the 40 strongest at most).
#'   An undirected edge is tested at both
#'   ends, and the weaker result is shown. `NA` if there were too few rows for the test.
#' * `sign`: 1 or -1, or `NA` where an end has unordered categories, for which `strength` is a size.
#'   Of two categories, the second level counts as the higher: `TRUE`, or the later in C order.
#' * `p_value`: of the same test. The search chose the edge on the same data, so this ranks the
#'   evidence and is no valid test of the edge.
#' * `frequency`, `forward`, `backward` (only after a vote over posterior draws): the shares of the
#'   draws with any edge between the two, with `from -> to`, and with `to -> from`.
#' * `assumed`: whether the edge was `required`.
#' * `conflict`: whether [graph_conflicts()] lists the edge.
#' @examples
#' edge_table(rank_pc(swiss, alpha = 0.05))
#' @export
edge_table <- function(graph) {
  columns <- search_record(graph)$edge_columns
  names <- node_names(graph)
  pairs <- fold_arcs(igraph_arcs(graph), length(names))
  if (length(pairs$arc) > 0L) columns <- take(igraph::edge_attr(graph)[names(columns)], pairs$arc)
  columns$type <- c("undirected", "directed")[pairs$directed + 1L]
  # Arcs that a user has added have no attributes.
  columns[c("assumed", "conflict")] <- lapply(columns[c("assumed", "conflict")], `%in%`, TRUE)
  edges <- c(pairs[c("from", "to")], columns)
  rank <- order(order(names, method = "radix"))
  turn <- !pairs$directed & rank[edges$from] > rank[edges$to]
  edges <- Map(c, take(edges, !turn), reverse_edges(take(edges, turn)))
  edges <- take(edges, order(rank[edges$from], rank[edges$to]))
  list2DF(renumber(edges, names))
}
