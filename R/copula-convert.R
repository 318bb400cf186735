#' A fit's correlations as a table, or as draws
#'
#' Methods for `tidy()` and `glance()` of the generics and broom packages, and for
#' `posterior::as_draws()`, through which the rest of posterior and bayesplot work on a fit.
#' Pairs without a latent correlation are left out.
#'
#' `tidy(fit, level = 0.95)` takes the probability of the central posterior intervals, a number
#' between 0 and 1. broom's name for it, `conf.level`, works too.
#'
#' @return `tidy()` gives a data frame with a row per pair `x` and `y`: the posterior mean
#'   (`estimate`), standard deviation (`std.error`) and interval (`conf.low`, `conf.high`), `n_eff`,
#'   `rhat` and `effective_draws`. `glance()` gives one row on the whole fit. `as_draws()` gives a
#'   `draws_array` with variables such as `cor[Ozone,Wind]`.
#' @examplesIf requireNamespace("generics") && requireNamespace("posterior")
#' set.seed(1)
#' fit <- copula_fit(airquality[1:3])
#' generics::tidy(fit)
#' generics::glance(fit)
#' posterior::as_draws(fit)
#' @name tidy.copula_fit
#' @rawNamespace S3method(generics::tidy, copula_fit, tidy_fit)
#' @rawNamespace S3method(generics::glance, copula_fit, glance_fit)
#' @rawNamespace S3method(posterior::as_draws, copula_fit, fit_as_draws)
#' @aliases glance.copula_fit as_draws.copula_fit
NULL

# A matrix of column numbers, with a row per pair that has a correlation.
fit_pairs <- function(fit) {
  unname(which(lower.tri(fit$cor) & !is.na(fit$cor), arr.ind = TRUE))[, 2:1, drop = FALSE]
}

# A row per draw and a column per pair.
pair_draws <- function(fit, pairs) {
  size <- dim(fit$draws)
  starts <- (seq_len(size[3L]) - 1) * size[1L]^2
  cells <- outer(starts, (pairs[, 1L] - 1) * size[1L] + pairs[, 2L], `+`)
  matrix(fit$draws[c(cells)], size[3L])
}

# As quantile() on each column, in one sort.
column_quantiles <- function(values, probabilities) {
  sorted <- matrix(values[order(col(values), values, method = "radix")], nrow(values))
  at <- 1 + probabilities * (nrow(values) - 1)
  share <- at - floor(at)
  sorted[floor(at), , drop = FALSE] * (1 - share) + sorted[ceiling(at), , drop = FALSE] * share
}

tidy_fit <- function(x, level = 0.95, ...) {
  check_fit(x)
  level <- check_probability(c(list(...)[["conf.level"]], level)[1L], "level")
  pairs <- fit_pairs(x)
  limits <- matrix(0, 2L, nrow(pairs))
  spread <- numeric(nrow(pairs))
  for (block in split(seq_len(nrow(pairs)), seq_len(nrow(pairs)) %/% 2000L)) {
    draws <- pair_draws(x, pairs[block, , drop = FALSE])
    limits[, block] <- column_quantiles(draws, (1 + c(-level, level)) / 2)
    spread[block] <- sqrt(rowSums((t(draws) - colMeans(draws))^2) / (nrow(draws) - 1))
  }
  names <- colnames(x$cor)
  data.frame(
    x = names[pairs[, 1L]], y = names[pairs[, 2L]], estimate = x$cor[pairs],
    std.error = spread, conf.low = limits[1L, ], conf.high = limits[2L, ],
    n_eff = x$n_eff_pairs[pairs], rhat = x$rhat[pairs], effective_draws = x$effective_draws[pairs]
  )
}

glance_fit <- function(x, ...) {
  pairs <- fit_pairs(check_fit(x))
  worst <- function(values, extreme) if (nrow(pairs) > 0L) extreme(values[pairs]) else NA_real_
  data.frame(
    rows = x$n, variables = ncol(x$cor), n_eff = x$n_eff, chains = x$chains, sweeps = x$sweeps,
    draws = dim(x$draws)[3L], max_rhat = worst(x$rhat, max),
    min_effective_draws = worst(x$effective_draws, min), converged = x$converged
  )
}

fit_as_draws <- function(x, ...) {
  pairs <- fit_pairs(check_fit(x))
  names <- colnames(x$cor)
  draws <- pair_draws(x, pairs)
  dim(draws) <- c(nrow(draws) / x$chains, x$chains, nrow(pairs))
  dimnames(draws) <- list(NULL, NULL, sprintf("cor[%s,%s]", names[pairs[, 1L]], names[pairs[, 2L]]))
  posterior::as_draws_array(draws)
}
