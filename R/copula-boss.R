#' Order search on a Gaussian copula
#'
#' Learns a causal graph from mixed and incomplete data by best order score search (Andrews et al.
#' 2023) on the posterior of a [copula_fit()]. It moves one variable at a time to the place in the
#' causal order where the graph scores best. Of this package's searches it usually makes the fewest
#' errors, above all with many variables, so start with it. It makes no tests of
#' independence; where those are wanted, use [copula_pc()].
#'
#' The score is the Gaussian BIC on the latent scale. A value that is imputed says less than one
#' that is measured, so each edge's penalty grows with the information that its pair has lost. A
#' variable that acts through its category enters as a block of indicators, and an edge to a block
#' needs evidence as rare as an edge to a single column does. Past about 50 variables the penalty of
#' imputed pairs also grows with their number, so that chance edges stay few.
#'
#' Prior knowledge restricts the orders and the parents that are tried. The search then runs once
#' more without it, and if that graph scores clearly better, [graph_conflicts()] lists where it
#' breaks the knowledge.
#'
#' @inheritParams copula_pc
#' @param penalty A positive number, the multiple of BIC's penalty that an edge costs. Larger values
#'   give sparser graphs.
#' @param restarts A whole number, how often to disturb the best order and climb again. The default,
#'   `NULL`, falls from 100 with few variables to none past 200.
#' @param frequencies `TRUE` or `FALSE`. If `TRUE`, the search is repeated on `runs` posterior
#'   draws, each starting from the best order, and the graph is their vote.
#' @return A [causal_graph]. With `frequencies`, [edge_table()] has each edge's and each
#'   direction's frequency.
#' @references Andrews B, Ramsey J, Sanchez-Romero R, Camchong J, Kummerfeld E (2023). Fast scalable
#'   and accurate discovery of DAGs using the best order score search and grow-shrink trees.
#'   *NeurIPS 2023*.
#' @examples
#' set.seed(1)
#' simulated <- simulate_copula(n = 500, p = 10, unordered = 0.1, missing = 0.1)
#' graph <- copula_boss(simulated$data)
#' graph
#' compare_graphs(graph, simulated$dag)
#' @export
copula_boss <- function(x, penalty = 2.5, restarts = NULL, frequencies = FALSE, runs = 20,
                        threshold = 0.5, tiers = NULL, forbidden = NULL, required = NULL,
                        threads = getOption("causalmine.threads", 2L), ...,
                        weights = NULL, cluster = NULL, sampling_weights = NULL) {
  penalty <- check_number(penalty, 0, 1000, open = c(TRUE, FALSE))
  restarts <- if (!is.null(restarts)) check_count(restarts, min = 0L)
  votes <- check_votes(runs, threshold)
  votes <- if (check_flag(frequencies)) votes
  problem <- copula_problem(
    x, tiers, forbidden, required, threads, ...,
    weights = weights, cluster = cluster, sampling_weights = sampling_weights, counting = TRUE
  )
  if (is.null(restarts)) restarts <- default_restarts(problem$fit$variables)
  options <- list(penalty = penalty, restarts = restarts)
  method <- list(name = "Copula BOSS", settings = options, description = c(
    paste0(
      "The graph was estimated by best order score search (Andrews et al. 2023) with ",
      count_of(restarts, "restart"), "."
    ),
    describe_score(problem$fit, penalty)
  ))
  search_copula(copula_boss_cpp, problem, options, with_fit(method, problem$fit), votes)
}

default_restarts <- function(variables) {
  as.integer(min(100, 40000 %/% length(searched_names(variables))^2))
}

describe_score <- function(fit, penalty) {
  if (fit$model$counted) {
    return("The score was the qNML of the counts (Silander et al. 2018), with a cost per edge.")
  }
  c(
    paste0(
      "The score was BIC with ", format(penalty), " times the usual penalty, scaled for each pair ",
      "by the information lost to ties and missing values."
    ),
    describe_checks(fit)
  )
}
