#' A calibrated test of conditional independence on a copula fit
#'
#' Tests whether two variables are independent given others. It has the arguments that pcalg
#' expects of a test, so `pcalg::fci()` and its kin can use it.
#'
#' The statistic is Fisher's z of the latent partial correlation, pooled over the data sets that the
#' sampler completed. Its variance is that of complete data plus its variance between those data
#' sets (Rubin's rules), so each pair is judged by its own information. Where a variable enters as a
#' block of categories, the statistic is Wilks' lambda, scaled in the same way. Between two such
#' blocks, one is replaced by the latent utilities of a multinomial probit, if it has at most 8
#' levels, so that a shared cause does not make them seem dependent. If both have more, the test
#' also conditions on a curve of degree 4 in each ordered variable of `S`. That allows for one
#' strong shared cause, but not fully for several, nor for levels that occur only at its extremes.
#'
#' A discrete variable in `S` is taken as its latent scale or as its category, as [copula_fit()]
#' found. Where that is undecided, the hypothesis is independence under either reading.
#'
#' @param x,y Each the position or the name of a column of the fitted data.
#' @param S The positions or names of the columns to condition on; it may be empty.
#' @param suffStat A result of [copula_fit()].
#' @return The p-value. It is 0, which keeps an edge, where no test can be made: there are too few
#'   rows, or `S` determines `x` or `y`. It is 1 for a column that the fit left out.
#' @examples
#' set.seed(1)
#' fit <- copula_fit(airquality[1:4])
#' copula_ci_test("Wind", "Temp", NULL, fit)
#' copula_ci_test("Wind", "Temp", "Ozone", fit)
#' @examplesIf requireNamespace("pcalg", quietly = TRUE)
#' pcalg::fci(fit, copula_ci_test, alpha = 0.01, labels = colnames(fit$cor))
#' @export
copula_ci_test <- function(x, y, S, suffStat) { # nolint: object_name_linter. pcalg's names.
  fit <- check_fit(suffStat)
  variables <- fit$variables
  names <- variables$name
  pair <- c(column_positions(x, names, "x", 1L), column_positions(y, names, "y", 1L))
  given <- unique(column_positions(S, names, "S", length(S)))
  if (anyDuplicated(c(pair, given)) > 0L) {
    abort("bad_argument", "`x`, `y` and `S` must name different columns.")
  }
  searched <- which(is.na(variables$left_out))
  if (!all(pair %in% searched)) {
    return(1)
  }
  nodes <- match(unique(c(pair, stand_ins(given, fit))), searched)
  p_value <- copula_test_cpp(fit$model, nodes[!is.na(nodes)] - 1L)
  if (is.na(p_value)) 0 else p_value
}

column_positions <- function(columns, names, argument, count) {
  if (is.character(columns) && length(columns) == count) {
    return(match_columns(columns, names, argument))
  }
  valid <- is.null(columns) || (is.numeric(columns) && all(columns %in% seq_along(names)))
  if (!valid || length(columns) != count) {
    what <- if (argument == "S") "column names or positions" else "one column name or position"
    reject_argument(argument, paste(what, "from 1 to", length(names)), columns)
  }
  as.integer(columns)
}

# Conditioning on a repeat or a derived column is conditioning on those that stand for it.
stand_ins <- function(positions, fit) {
  variables <- fit$variables
  originals <- match(variables$left_out[positions], repeat_label(variables$name))
  names <- variables$name[ifelse(is.na(originals), positions, originals)]
  sources <- fit$model$sources
  for (derived in names(sources)) {
    if (derived %in% names) names <- c(names, sources[[derived]])
  }
  match(names, variables$name)
}
