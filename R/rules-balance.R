# How alike the two arms of a cohort are, before and after matching.

measure_balance <- function(cohort) {
  arm <- cohort$arm
  before <- if (is.null(cohort$coded$weights)) rep(1, length(arm)) else cohort$coded$weights
  matches <- list_matches(cohort)
  # Each arm of a stratum weighs n1 * n0 / (n1 + n0) in all, as in the Mantel-Haenszel estimate.
  cell <- 2L * matches$.stratum - matches$.exposed
  sizes <- matrix(sum_by(cell, 2L * max(0L, matches$.stratum), matches$.weight), 2L)
  share <- sizes[2:1, , drop = FALSE] / rep(colSums(sizes), each = 2L)
  after <- sum_by(matches$.row, length(arm), matches$.weight * share[cell])

  controls <- describe_controls(cohort)
  variables <- cohort$coded$variables[-cohort$report$items$variable]
  differences <- vapply(variables, function(variable) {
    wide <- length(variable$codes) > length(arm)
    level <- readBin(variable$codes, "integer", length(arm), size = 1L + wide, signed = FALSE)
    item <- c(1L, variable$item_of_level + 2L)[level + 1L]
    shares <- function(weights) {
      counts <- sum_by(3L * item - arm - 1L, 3L * max(item), weights)
      proportions(matrix(counts, 3L)[1:2, , drop = FALSE], 1L)
    }
    crude <- shares(before)
    spread <- pmax(sqrt(colMeans(crude * (1 - crude))), 0.05)
    c(max(abs(diff(crude)) / spread), max(abs(diff(shares(after))) / spread))
  }, numeric(2L))
  balance <- data.frame(
    variable = as.character(names(variables)),
    control = names(variables) %in% controls$variable[controls$used],
    before = differences[1L, ], after = differences[2L, ], row.names = NULL
  )
  if (any(endsWith(controls$matching, "risk score"))) {
    balance <- rbind(balance_of_score(cohort$risk_score, arm, before, after), balance)
  }
  balance
}

balance_of_score <- function(score, arm, before, after) {
  means <- function(x, weights) {
    vapply(0:1, function(side) stats::weighted.mean(x[arm == side], weights[arm == side]), 0)
  }
  spread <- sqrt(mean(means(score^2, before) - means(score, before)^2))
  data.frame(
    variable = "(risk score)", control = TRUE, before = abs(diff(means(score, before))) / spread,
    after = abs(diff(means(score, after))) / spread
  )
}
