#' Read a graph from another package
#'
#' Turns the graphs of other packages into a [causal_graph], so that they print, plot and convert
#' as the results of a search do. Their edges have no strength, and they may have cycles.
#'
#' @param x One of
#' * an igraph object, or a `graphNEL`, in which two opposite arcs are an undirected edge;
#' * the result of `pcalg::pc()`, or its `amat.cpdag` matrix as from [as_amat()];
#' * a `bn` object of bnlearn;
#' * a dagitty graph without bidirected edges, which stand for hidden causes;
#' * a data frame with the columns `from`, `to` and optionally `type`, as from [edge_table()].
#' @return A [causal_graph].
#' @examples
#' as_causal_graph(data.frame(from = c("rain", "sprinkler"), to = "wet"))
#' @export
as_causal_graph <- function(x) {
  if (is_search_result(x)) {
    return(x)
  }
  graph <- read_graph(x, "x")
  result <- graph_of_edges_cpp(graph$edges, length(graph$names), runtime_options(1L))
  variables <- data.frame(name = graph$names, left_out = rep(NA_character_, length(graph$names)))
  method <- list(name = "Imported graph", description = "The graph was given, not estimated.")
  new_causal_graph(result, variables, check_knowledge(NULL, NULL, NULL, graph$names), method)
}

# Any graph as a list of
#   names     its nodes
#   edges     `from`, `to` (positions in `names`) and `directed`, a row per adjacent pair
#   is_class  whether it is marked as an equivalence class, even if every edge is directed
#   is_table  whether it came as edges alone, so that it may lack isolated nodes
read_graph <- function(x, argument) {
  graph <- if (igraph::is_igraph(x)) {
    read_igraph(x)
  } else if (is.data.frame(x) && all(c("from", "to") %in% names(x))) {
    read_edge_table(x, argument)
  } else if (is.matrix(x) && identical(attr(x, "type"), "cpdag")) {
    read_amat(x)
  } else {
    read_package_graph(x, argument)
  }
  graph$names <- as_utf8(graph$names, paste0("`", argument, "` holds"))
  loops <- graph$arcs$from == graph$arcs$to
  if (anyNA(graph$names) || anyDuplicated(graph$names) > 0L || any(loops)) {
    abort(
      "bad_graph", "In `", argument, "`, each node needs a name of its own, and no edge may join ",
      "a node to itself."
    )
  }
  list(
    names = graph$names, edges = fold_arcs(graph$arcs, length(graph$names)),
    is_class = isTRUE(graph$is_class), is_table = is.data.frame(x)
  )
}

read_package_graph <- function(x, argument) {
  if (identical(attr(class(x), "package"), "pcalg") && class(x)[1L] == "pcAlgo") {
    return(c(read_graph_nel(x@graph), is_class = TRUE))
  }
  if (identical(attr(class(x), "package"), "graph")) {
    return(read_graph_nel(x))
  }
  if (inherits(x, "bn")) {
    return(named_arcs(x$arcs[, "from"], x$arcs[, "to"], FALSE, names(x$nodes)))
  }
  if (inherits(x, "dagitty")) {
    return(read_dagitty(x, argument))
  }
  reject_argument(argument, paste(
    "a graph that ?as_causal_graph lists (pass a plain matrix through",
    "igraph::graph_from_adjacency_matrix(), which fixes the direction it stands for)"
  ), x)
}

# An undirected edge becomes two arcs.
named_arcs <- function(from, to, undirected, names = unique(c(from, to))) {
  arcs <- list(from = match(from, names), to = match(to, names))
  back <- take(reverse_arcs(arcs), rep_len(undirected, length(from)))
  list(names = as.character(names), arcs = Map(c, arcs, back))
}

read_igraph <- function(x) {
  is_class <- is_search_result(x) || "type" %in% igraph::edge_attr_names(x)
  list(names = node_names(x), arcs = igraph_arcs(x), is_class = is_class)
}

read_edge_table <- function(x, argument) {
  type <- x[["type"]]
  if (!all(type %in% c("directed", "undirected"))) {
    abort("bad_graph", "In `", argument, "`, `type` must be \"directed\" or \"undirected\".")
  }
  undirected <- if (is.null(type)) FALSE else type == "undirected"
  graph <- named_arcs(as.character(x[["from"]]), as.character(x[["to"]]), undirected)
  c(graph, is_class = !is.null(type))
}

read_amat <- function(x) {
  cells <- which(unclass(x) != 0, arr.ind = TRUE)
  names <- as.character(if (is.null(colnames(x))) seq_len(ncol(x)) else colnames(x))
  c(named_arcs(names[cells[, 2L]], names[cells[, 1L]], FALSE, names), is_class = TRUE)
}

read_graph_nel <- function(x) {
  require_package("graph", "to read this graph")
  children <- graph::edges(x)
  from <- rep(names(children), lengths(children))
  named_arcs(from, unlist(children, use.names = FALSE), FALSE, graph::nodes(x))
}

read_dagitty <- function(x, argument) {
  require_package("dagitty", "to read this graph")
  edges <- lapply(dagitty::edges(x), as.character)
  if (!all(edges[["e"]] %in% c("->", "--"))) {
    abort(
      "bad_graph", "`", argument, "` has edges other than -> and --, such as <-> for a hidden ",
      "common cause. Give each hidden cause a node of its own."
    )
  }
  graph <- named_arcs(edges[["v"]], edges[["w"]], edges[["e"]] == "--", unlist(names(x)))
  c(graph, is_class = dagitty::graphType(x) == "pdag")
}
