# Errors of the graph searches on other generators and on real data, beside pcalg, bnlearn and
# rCausalMGM at their usual settings. bnlearn runs in the R of CAUSALMINE_PEER_RSCRIPT.
# Usage: Rscript bench/graph-peers.R [--sets=6] [--seed=2027] [--only=REGEX]

source("bench/common.R")

# The peers take no missing values, so they get the median or the commonest level.
completed <- function(data) {
  list2DF(lapply(data, function(x) {
    if (is.double(x)) {
      return(replace(x, is.na(x), stats::median(x, na.rm = TRUE)))
    }
    x <- factor(x, ordered = FALSE)
    replace(x, is.na(x), names(which.max(table(x))))
  }))
}

pcalg_pc <- function(data) {
  statistics <- list(C = stats::cor(data.matrix(data)), n = nrow(data))
  pcalg::pc(statistics, pcalg::gaussCItest, alpha = 0.01, labels = names(data))
}

# Undirected edges come as two arcs.
bnlearn_arcs <- function(tables) {
  arcs <- function(graph) as.data.frame(bnlearn::arcs(graph))
  lapply(tables, function(data) {
    bans <- if (!is.null(data$condition)) {
      data.frame(from = setdiff(names(data), "condition"), to = "condition")
    }
    suppressWarnings(list(
      "bnlearn pc" = arcs(bnlearn::pc.stable(data, blacklist = bans)),
      "bnlearn tabu" = arcs(bnlearn::tabu(data, blacklist = bans))
    ))
  })
}

causal_mgm_arcs <- function(graph) {
  parts <- matrix(as.character(unlist(strsplit(graph$edges, " "))), ncol = 3L, byrow = TRUE)
  both_ways <- parts[, 2L] != "-->"
  data.frame(from = c(parts[, 1L], parts[both_ways, 3L]), to = c(parts[, 3L], parts[both_ways, 1L]))
}

# Among the variables of the true graph.
errors_of <- function(graph, dag) {
  names <- igraph::V(as_causal_graph(dag))$name
  if (is.data.frame(graph)) {
    graph <- igraph::graph_from_data_frame(graph, vertices = union(names, unlist(graph)))
  }
  arcs <- igraph::as_data_frame(as_causal_graph(graph))[1:2]
  if (!"condition" %in% unlist(arcs)) {
    return(compare_graphs(graph, dag, cpdag = TRUE)$shd)
  }
  arcs <- arcs[arcs$from %in% names & arcs$to %in% names, ]
  compare_graphs(igraph::graph_from_data_frame(arcs, vertices = names), dag, cpdag = TRUE)$shd
}

mean_errors <- function(problems) {
  tables <- lapply(problems, function(problem) completed(problem$data))
  from_bnlearn <- in_peer_r(bnlearn_arcs, tables)
  errors <- mapply(problems, tables, from_bnlearn, FUN = function(problem, data, bnlearn) {
    tiers <- if (!is.null(data$condition)) list("condition")
    bans <- if (!is.null(tiers)) {
      rCausalMGM::createKnowledge(list("condition", setdiff(names(data), "condition")))
    }
    ours <- function(search) suppressMessages(search(problem$data, tiers = tiers))
    graphs <- c(bnlearn, list(
      copula_boss = ours(copula_boss), copula_pc = ours(copula_pc),
      "pcalg pc" = pcalg_pc(data),
      "MGM pc" = causal_mgm_arcs(rCausalMGM::pcStable(data, knowledge = bans, threads = 2L)),
      "MGM boss" = causal_mgm_arcs(rCausalMGM::boss(data, threads = 2L)),
      empty = data.frame(from = character(), to = character())
    ))
    vapply(graphs, function(graph) errors_of(graph, problem$dag), 0)
  })
  rowMeans(errors)[c(3:5, 1:2, 6:8)]
}

designs <- list(
  "the paper's" = list(), "negative weights" = list(negative = 0.5),
  "scale-free" = list(shape = "scale_free"), "20% missing" = list(missing = 0.2),
  "all binary" = list(binary = 1, ordinal = 0), "categories act" = list(observed = 1),
  "both kinds act" = list(observed = 0.5),
  "unordered" = list(unordered = 0.3, binary = 0.1, ordinal = 0.1, observed = 1)
)
only <- setting("only", ".")
errors <- lapply(designs[grepl(only, names(designs))], function(design) {
  set.seed(setting("seed", 2027L))
  arguments <- c(list(n = 1000, p = 20, degree = 3), design)
  mean_errors(replicate(setting("sets", 6L), do.call(simulate_copula, arguments), FALSE))
})
for (name in grep(only, c("sachs", "alarm"), value = TRUE)) {
  data <- read_public_data(name)
  if (is.null(data)) next
  if (name == "sachs") data$condition <- factor(read_public_data("sachs_condition")[[1L]])
  # Alarm's first rows are as many as Sachs has, and keep the peers' time in bounds.
  problem <- list(data = utils::head(data, 7466L), dag = read_public_data(paste0(name, "_edges")))
  errors[[name]] <- mean_errors(list(problem))
}
table <- data.frame(data = names(errors), do.call(rbind, errors), check.names = FALSE)
show_table(table, "Mean SHD")
