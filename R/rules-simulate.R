#' Simulate data with known causes
#'
#' Draws predictors from a random logistic network, and a yes/no outcome from some of them.
#'
#' Each predictor has up to two earlier ones as parents, with coefficients from 1 to 2.5 in size.
#' Every predictor splits its values into two groups at random, and acts through that split.
#'
#' @param n A whole number of rows.
#' @param p A whole number of predictors, beside the outcome.
#' @param causes A whole number: how many predictors act on the outcome directly.
#' @param pairs A whole number: how many further pairs act only together, by their exclusive or.
#' @param levels Whole numbers, from which each predictor's number of values is drawn.
#' @param effect Two numbers, between which the size of each cause's log odds ratio is drawn. A
#'   pair has the larger.
#' @param prevalence A number between 0 and 1, the expected share of rows with `y = "yes"`.
#' @return A list of `data`, a data frame of factors whose outcome is `y`; `causes`, the names of
#'   the direct causes; and `pairs`, a list of the pairs' names.
#' @seealso [car()]
#' @examples
#' set.seed(1)
#' truth <- simulate_rules(n = 3000, p = 12, causes = 3, pairs = 1)
#' truth[c("causes", "pairs")]
#' car(y ~ ., truth$data)
#' @export
simulate_rules <- function(n, p, causes = min(p, 6), pairs = 0, levels = 2, effect = c(0.5, 1.2),
                           prevalence = 0.4) {
  n <- check_count(n, 2L)
  p <- check_count(p)
  causes <- check_count(causes, 0L, p)
  pairs <- check_count(pairs, 0L, (p - causes) %/% 2L)
  prevalence <- check_probability(prevalence)
  check_network_shape(levels, effect)
  network <- draw_network(n, levels[sample.int(length(levels), p, replace = TRUE)])
  # The names must not give the causal order away.
  names(network) <- sprintf("x%0*d", nchar(p), sample.int(p))
  acting <- sample(names(network), causes + 2L * pairs)
  direct <- acting[seq_len(causes)]
  paired <- unname(split(setdiff(acting, direct), rep(seq_len(pairs), each = 2L)))

  score <- numeric(n)
  for (name in direct) {
    score <- score + draw_signed(min(effect), max(effect)) * network[[name]]$high
  }
  for (pair in paired) {
    score <- score + max(effect) * xor(network[[pair[1L]]]$high, network[[pair[2L]]]$high)
  }
  excess <- function(shift) mean(stats::plogis(score + shift)) - prevalence
  shift <- stats::uniroot(excess, c(-1, 1), extendInt = "upX")$root
  y <- factor(stats::runif(n) < stats::plogis(score + shift), c(FALSE, TRUE), c("no", "yes"))
  values <- lapply(network[sort(names(network), method = "radix")], `[[`, "values")
  list(
    data = list2DF(c(values, list(y = y))), causes = sort(direct, method = "radix"),
    pairs = lapply(paired, sort, method = "radix")
  )
}

check_network_shape <- function(levels, effect) {
  if (!is.numeric(levels) || length(levels) == 0L || !all(levels %in% 2:26)) {
    reject_argument("levels", "whole numbers from 2 to 26", levels)
  }
  if (!is.numeric(effect) || length(effect) != 2L || !all(is.finite(effect) & effect >= 0)) {
    reject_argument("effect", "two numbers from 0 up", effect)
  }
}

draw_signed <- function(least, most) sample(c(-1, 1), 1L) * stats::runif(1L, least, most)

# For each variable its `values`, and whether they are in the `high` group.
draw_network <- function(rows, levels) {
  network <- vector("list", length(levels))
  for (j in seq_along(levels)) {
    score <- numeric(rows)
    for (parent in sample.int(j - 1L, min(2L, j - 1L))) {
      score <- score + draw_signed(1, 2.5) * (network[[parent]]$high - 0.5)
    }
    high <- stats::runif(rows) < stats::plogis(score)
    lows <- levels[j] %/% 2L
    code <- high * lows + ceiling(stats::runif(rows) * ifelse(high, levels[j] - lows, lows))
    two <- levels[j] == 2L
    values <- structure(
      if (two) as.integer(code) else sample.int(levels[j])[code],
      levels = if (two) c("no", "yes") else letters[seq_len(levels[j])], class = "factor"
    )
    network[[j]] <- list(values = values, high = high)
  }
  network
}
