#' FCI on a correlation matrix
#'
#' Runs fast causal inference (Spirtes, Glymour and Scheines 2000) with Fisher's z test and the
#' orientation rules of Zhang (2008). Unlike [gaussian_pc()], it allows common causes that were not
#' measured. For a data frame, or for fewer errors, use [copula_fci()].
#'
#' From the same correlations, the graph is that of `pcalg::fci()` with the same `selectionBias`,
#' and with `maj.rule` or `conservative` as `colliders` says. As there, a vote in which no set of
#' neighbours separates the pair makes a collider, and the marks can depend on the order of the
#' columns. Tests that contradict each other can give a graph that is no legal PAG, and printing
#' says so.
#'
#' @section Knowledge in a PAG:
#' That `a` cannot cause `b`, by `tiers` or by `forbidden`, puts an arrowhead at `a`. It puts no
#' tail at `b`, since the two may share a hidden cause. So `<->` can cross tiers.
#'
#' @inheritSection gaussian_pc Hubs
#' @inheritParams gaussian_pc
#' @param selection_bias `TRUE` or `FALSE`, whether the variables may have affected which rows were
#'   selected. `TRUE` adds Zhang's rules 5 to 7.
#' @return A [causal_graph] that is a partial ancestral graph (PAG).
#' @references Spirtes P, Glymour C, Scheines R (2000). *Causation, Prediction, and Search*. MIT
#'   Press.
#'
#'   Zhang J (2008). On the completeness of orientation rules for causal discovery in the presence
#'   of latent confounders and selection bias. *Artificial Intelligence* 172.
#' @examples
#' gaussian_fci(cor(swiss), n = nrow(swiss), alpha = 0.05)
#' @export
gaussian_fci <- function(cor, n, alpha = NULL,
                         colliders = c("standard", "majority", "conservative"),
                         selection_bias = FALSE, max_conditioning = Inf, tiers = NULL,
                         forbidden = NULL, required = NULL,
                         threads = getOption("causalmine.threads", 2L), ...) {
  check_dots_empty(...)
  colliders <- check_choice(colliders, c("standard", "majority", "conservative"))
  options <- check_pc_options(alpha, colliders, max_conditioning)
  options$selection_bias <- check_flag(selection_bias)
  search_correlations("Gaussian FCI", cor, n, options, list(tiers, forbidden, required), threads)
}
