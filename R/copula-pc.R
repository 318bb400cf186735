#' Copula PC and Stable Copula PC
#'
#' Learns a causal graph from mixed and incomplete data by tests of conditional independence (Cui,
#' Groot and Heskes 2016). `copula_pc()` searches once, on the posterior mean of a [copula_fit()].
#' `stable_copula_pc()` searches many posterior draws and keeps the edges that most of them hold.
#'
#' Choose these when each missing edge should rest on a test that you can report, as
#' [separated_by()] does. For the fewest errors in the graph, choose [copula_boss()].
#'
#' @section Hubs:
#' Past 20,000 conditioning sets of one size, the search grows one set greedily. Past 10
#' neighbours, the 10 most relevant vote on a collider. Printing names the variables concerned.
#'
#' @param x A data frame (or matrix or table), or a result of [copula_fit()].
#' @param test `"calibrated"` is [copula_ci_test()], which holds its level for every kind of pair.
#'   `"effective_n"` is the published test: Fisher's z on `x$cor` with `x$n_eff` rows for every
#'   pair. It rejects too often between discrete variables, and cannot take unordered ones.
#' @param runs A whole number, how many posterior draws to search.
#' @param threshold A number from 0 to 1. An edge stays if more than this share of the runs hold it.
#' @inheritParams pc-arguments
#' @inheritParams knowledge-arguments
#' @inheritParams shared-arguments
#' @param ... Arguments for [copula_fit()], if `x` is data.
#' @return A [causal_graph]. That of `stable_copula_pc()` has each edge's and each direction's
#'   frequency in [edge_table()]. Its sets in [separated_by()], but for the empty one, come with
#'   their p-values from one of the first draws.
#' @inherit copula_fit references
#' @examples
#' set.seed(1)
#' fit <- copula_fit(airquality[1:5])
#' copula_pc(fit, tiers = list("Month"))
#' edge_table(stable_copula_pc(fit))
#' @export
copula_pc <- function(x, alpha = NULL, test = c("calibrated", "effective_n"),
                      colliders = c("majority", "conservative", "standard"), max_conditioning = Inf,
                      tiers = NULL, forbidden = NULL, required = NULL,
                      threads = getOption("causalmine.threads", 2L), ...,
                      weights = NULL, cluster = NULL, sampling_weights = NULL) {
  options <- check_pc_options(alpha, colliders, max_conditioning)
  test <- check_choice(test, copula_tests)
  published <- test == "effective_n"
  problem <- copula_problem(
    x, tiers, forbidden, required, threads, ...,
    weights = weights, cluster = cluster, sampling_weights = sampling_weights, posterior = published
  )
  if (published) problem$fit <- with_derived_columns(problem$fit)
  fit <- problem$fit
  options <- with_default_alpha(options, fit$variables)
  method <- describe_copula_pc("Copula PC", fit, test)
  if (published) {
    model <- published_model(fit)
    return(search_gaussian(model, options, fit$variables, problem$knowledge, method, threads))
  }
  search_copula(copula_pc_cpp, problem, options, with_pc_options(method, options))
}

#' @rdname copula_pc
#' @export
stable_copula_pc <- function(x, alpha = NULL, test = c("calibrated", "effective_n"),
                             colliders = c("majority", "conservative", "standard"),
                             max_conditioning = Inf, runs = 20, threshold = 0.5, tiers = NULL,
                             forbidden = NULL, required = NULL,
                             threads = getOption("causalmine.threads", 2L), ...,
                             weights = NULL, cluster = NULL, sampling_weights = NULL) {
  options <- check_pc_options(alpha, colliders, max_conditioning)
  test <- check_choice(test, copula_tests)
  votes <- check_votes(runs, threshold)
  published <- test == "effective_n"
  problem <- copula_problem(
    x, tiers, forbidden, required, threads, ...,
    weights = weights, cluster = cluster, sampling_weights = sampling_weights, posterior = published
  )
  if (published) problem$fit <- with_derived_columns(problem$fit)
  fit <- problem$fit
  options <- with_default_alpha(options, fit$variables)
  method <- with_pc_options(describe_copula_pc("Stable Copula PC", fit, test), options)
  if (!published) {
    return(search_copula(copula_pc_cpp, problem, options, method, votes))
  }
  kept <- is.na(fit$variables$left_out)
  picked <- round(seq(1, dim(fit$draws)[3L], length.out = votes$draws))
  problem$model <- c(published_model(fit), list(draws = fit$draws[kept, kept, picked]))
  search_copula(published_stable_pc_cpp, problem, options, method, votes)
}

copula_tests <- c("calibrated", "effective_n")

# The published search takes the columns as they are.
with_derived_columns <- function(fit) {
  fit$variables$left_out[fit$variables$name %in% names(fit$model$sources)] <- NA
  fit
}

published_model <- function(fit) {
  variables <- fit$variables
  kept <- is.na(variables$left_out)
  unordered <- variables$name[kept & variables$type == "unordered" & variables$levels > 2L]
  if (length(unordered) > 0L) {
    abort(
      "bad_column", "The published test needs ranks, which ", quote_names(unordered),
      " lack. Use `test = \"calibrated\"`, or give the order with ordered()."
    )
  }
  list(cor = fit$cor[kept, kept, drop = FALSE], n = fit$n_eff, pair_n = NULL)
}

describe_copula_pc <- function(name, fit, test) {
  description <- paste(
    "Conditional independence was tested by Fisher's z of the partial correlation,",
    if (test == "calibrated") {
      "or Wilks' lambda between categories, with each pair's variance from Rubin's rules."
    } else {
      paste0("with one effective sample size of ", round(fit$n_eff), " (Cui et al. 2016).")
    }
  )
  if (test == "calibrated") description <- c(description, describe_checks(fit))
  method <- list(name = name, settings = list(test = test), description = description)
  with_fit(method, fit, test == "calibrated")
}
