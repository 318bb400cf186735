#' The result of a graph search
#'
#' Every search returns an igraph object with the subclass `causal_graph`. It is directed: an arrow
#' is one arc, and an undirected edge, whose direction the data leave open, is two. Each arc has the
#' columns of [edge_table()] as attributes, among them `type`. Isolated nodes are kept.
#'
#' The graph never has a directed cycle and always obeys the prior knowledge. Where the tests
#' contradict each other or the knowledge, [graph_conflicts()] lists the place.
#'
#' Every igraph object has an identity of its own, so compare two results with
#' `igraph::identical_graphs()` and not `identical()`. A result of [gaussian_pc()] or [rank_pc()]
#' keeps the correlation matrix, for [separated_by()].
#'
#' @seealso [edge_table()], [separated_by()], [graph_conflicts()], [summary.causal_graph()],
#'   [plot.causal_graph()], [compare_graphs()] and [as_amat()].
#' @examples
#' graph <- rank_pc(swiss, alpha = 0.05)
#' graph
#' igraph::degree(graph, mode = "out")
#' @name causal_graph
NULL

# result     from wrap_result(), on the nodes searched_names(variables)
# variables  a data frame as from screen_columns(); only `name` and `left_out` are needed
# knowledge  from check_knowledge(), on all the names
# method     a list of `name`; `rows`; `settings`, a named list of single values; and the sentences
#            `description` and `assumptions` for summary()
# gaussian   the `cor`, `n` and `pair_n` of a Gaussian test, in place of marginal p-values
new_causal_graph <- function(result, variables, knowledge, method, gaussian = NULL) {
  searched <- searched_names(variables)
  edges <- mark_edges(result, knowledge_for(knowledge, searched), length(searched))
  edges <- renumber(edges, match(searched, variables$name))
  back <- reverse_edges(take(edges, edges$type == "undirected"))
  arcs <- Map(c, edges, back)

  graph <- igraph::add_vertices(igraph::make_empty_graph(), nrow(variables), name = variables$name)
  if (length(arcs$from) > 0L) {
    graph <- igraph::add_edges(graph, as.numeric(rbind(arcs$from, arcs$to)), attr = arcs[-(1:2)])
  }
  search <- c(
    list(
      format_version = 1L, method = method, variables = variables, knowledge = knowledge,
      edge_columns = take(edges[-(1:2)], 0L), gaussian = gaussian
    ),
    result[names(result) != "edges"]
  )
  igraph::graph_attr(graph) <- list(search = search)
  class(graph) <- c("causal_graph", class(graph))
  graph
}

mark_edges <- function(result, knowledge, count) {
  found <- result$edges
  edges <- list(
    from = found$from, to = found$to, type = c("undirected", "directed")[found$directed + 1L],
    strength = found$strength,
    sign = replace(as.integer(sign(found$strength)), !found$has_sign, NA), p_value = found$p_value
  )
  if (isTRUE(result$voted)) {
    edges <- c(edges, found[c("frequency", "forward", "backward")])
  }
  edges$assumed <- arc_keys(found, count) %in% arc_keys(knowledge$required, count)
  edges$conflict <- pair_keys(found, count) %in% pair_keys(result$conflicts, count)
  edges
}

reverse_edges <- function(edges) {
  if (!is.null(edges$forward)) edges[c("forward", "backward")] <- edges[c("backward", "forward")]
  reverse_arcs(edges)
}

is_search_result <- function(x) {
  search <- if (igraph::is_igraph(x)) igraph::graph_attr(x, "search")
  is.list(search) && !is.null(search$format_version)
}

# What the search recorded. Its nodes are positions in searched_names(search$variables).
search_record <- function(graph, name = deparse1(substitute(graph))) {
  if (!is_search_result(graph)) {
    reject_argument(name, "the result of a graph search or of as_causal_graph()", graph)
  }
  search <- igraph::graph_attr(graph, "search")
  if (search$format_version != 1L) {
    abort("bad_argument", "`", name, "` comes from a newer causalmine. Update the package.")
  }
  search
}

node_names <- function(graph) {
  names <- igraph::vertex_attr(graph, "name")
  as.character(if (is.null(names)) seq_len(igraph::vcount(graph)) else names)
}
