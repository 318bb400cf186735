#' Compare an estimated graph with the truth
#'
#' Nodes are matched by name. `plot(estimate, against = truth)` shows where the two differ.
#'
#' @param estimate,truth Two graphs on the same nodes, each in any form that [as_causal_graph()]
#'   takes. An edge table may lack the isolated nodes.
#' @param cpdag `TRUE`, `FALSE` or `NULL`: whether to replace a DAG by its equivalence class, which
#'   is all that a search can find. `NULL` does so for `truth` when `estimate` is such a class, as
#'   the result of any search is. Arrows that the search was told of stay in the class.
#' @return A data frame of one row:
#' * `tpr`: the share of the true adjacencies that were found (`NA` if there are none);
#' * `fpr`: the share of the pairs without a true edge that got one (`NA` if there are none);
#' * `shd`: the structural Hamming distance, which counts each pair whose edge is missing, extra or
#'   marked differently.
#' @examples
#' set.seed(1)
#' simulated <- simulate_copula(n = 1000, p = 10, binary = 0, ordinal = 0)
#' compare_graphs(rank_pc(simulated$data), simulated$dag)
#' @export
compare_graphs <- function(estimate, truth, cpdag = NULL) {
  aligned <- align_graphs(estimate, truth, cpdag)
  status <- aligned$edges$status
  true_edges <- sum(status != "extra")
  share <- function(count, total) if (total > 0) count / total else NA_real_
  data.frame(
    tpr = share(true_edges - sum(status == "missing"), true_edges),
    fpr = share(sum(status == "extra"), choose(length(aligned$names), 2L) - true_edges),
    shd = sum(status != "same")
  )
}

# The `names`, and the `edges` of either graph with a `status`. They have the estimate's marks,
# unless it lacks them.
align_graphs <- function(estimate, truth, cpdag = NULL, arguments = c("estimate", "truth")) {
  graphs <- list(read_graph(estimate, arguments[1L]), read_graph(truth, arguments[2L]))
  names <- shared_names(graphs, arguments)
  edges <- lapply(graphs, function(graph) {
    renumber(graph$edges, match(graph$names, names))
  })
  is_class <- is_class_kind(vapply(graphs, `[[`, "", "kind"))
  if (is.null(cpdag)) cpdag <- is_class[1L]
  known <- if (is_search_result(estimate)) search_record(estimate)$knowledge
  to_reduce <- check_flag(cpdag) & !is_class
  edges[to_reduce] <- lapply(edges[to_reduce], equivalence_class, names, known)
  list(names = names, edges = edge_differences(edges[[1L]], edges[[2L]], length(names)))
}

shared_names <- function(graphs, arguments) {
  names <- union(graphs[[1L]]$names, graphs[[2L]]$names)
  for (i in 1:2) {
    lacking <- setdiff(names, graphs[[i]]$names)
    if (length(lacking) > 0L && !graphs[[i]]$is_table) {
      abort(
        "bad_graph", "The two graphs must have the same nodes, but `", arguments[i], "` lacks ",
        quote_names(lacking), "."
      )
    }
  }
  names
}

# Leaves alone whatever is not a DAG.
equivalence_class <- function(edges, names, known) {
  if (any(edges$type != "directed") || !igraph::is_dag(arcs_as_igraph(edges, length(names)))) {
    return(edges)
  }
  # A pair that the knowledge directs keeps its true arrow, so that wrong knowledge counts as wrong.
  knowledge <- check_knowledge(NULL, NULL, NULL, names)
  if (!is.null(known)) {
    arcs <- renumber(edges, match(names, known$names))
    count <- length(known$names)
    told <- c(pair_keys(known$forbidden, count), pair_keys(known$required, count))
    across_tiers <- (known$tiers[arcs$from] != known$tiers[arcs$to]) %in% TRUE
    knowledge$required <- take(edges, across_tiers | pair_keys(arcs, count) %in% told)
  }
  with_types(dag_class_cpp(edges, knowledge, runtime_options(1L))$edges)[names(edges)]
}

edge_differences <- function(estimate, truth, count) {
  in_truth <- match(pair_keys(estimate, count), pair_keys(truth, count))
  twin <- take(truth, in_truth)
  same <- estimate$type == twin$type & (is_symmetric(estimate$type) | estimate$from == twin$from)
  estimate$status <- replace(c("other mark", "same")[same + 1L], is.na(in_truth), "extra")
  missing <- take(truth, setdiff(seq_along(truth$from), in_truth))
  Map(c, estimate, c(missing, list(status = rep("missing", length(missing$from)))))
}
