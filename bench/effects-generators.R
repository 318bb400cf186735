# Data with known effects, which share no code with the method. Each generator gives `data` with the
# exposure `x` and the outcome `y`, the names of the `controls`, and the true average `effect`.

# 10 normal, 4 skewed and 4 yes/no columns in every 20, and 2 factors. Neighbours are correlated.
mixed_controls <- function(rows, columns = 20L) {
  latent <- stats::rnorm(rows)
  controls <- lapply(seq_len(columns), function(j) {
    latent <<- 0.3 * latent + sqrt(0.91) * stats::rnorm(rows)
    switch(findInterval((j - 1L) %% 20L, c(0L, 10L, 14L, 18L)),
      latent,
      exp(latent / 2),
      as.integer(latent > 0.3),
      cut(latent, c(-Inf, -0.7, 0, 0.7, Inf), c("b", "d", "a", "c"))
    )
  })
  list2DF(stats::setNames(controls, paste0("w", seq_len(columns))))
}

finish_cohort <- function(w, logit, baseline, effects) {
  x <- stats::rbinom(nrow(w), 1L, stats::plogis(logit))
  y <- baseline + x * effects + stats::rnorm(nrow(w))
  list(data = cbind(w, x, y), controls = names(w), effect = mean(effects))
}

# Confounding through kinks, steps and two products, and an effect near 0.5 that varies.
kinked_cohort <- function(rows = 2000L, columns = 20L) {
  w <- mixed_controls(rows, columns)
  parts <- cbind(
    abs(w$w1), pmax(w$w2, 0), w$w3 > 0.5, w$w4 < -0.3, w$w5 * w$w6, w$w7 * w$w15, w$w11,
    w$w19 == "d", w$w8
  )
  logit <- drop(parts %*% c(0.6, -0.5, 0.7, 0.5, 0.4, 0.5, 0.3, 0.5, 0.3))
  baseline <- drop(parts %*% c(0.8, -0.6, 0.8, 0.6, 0.5, 0.6, 0.5, 0.5, 0.4))
  finish_cohort(w, logit - mean(logit), baseline, 0.5 + 0.3 * w$w1 + 0.2 * (w$w16 - 0.4))
}

# After Dorie, Hill, Shalit, Scott and Cervone (2019): both models are random sums of functions of
# single columns and of their products, most of which they share.
acic_cohort <- function(shapes, depth = 2L, strength = 1, exponential = FALSE, rows = 2000L) {
  w <- mixed_controls(rows)
  standardise <- function(x) (x - mean(x)) / max(stats::sd(x), 1e-9)
  single <- function(column) {
    if (is.factor(column)) {
      return(column %in% sample(levels(column), 2L))
    }
    z <- standardise(column)
    cut <- stats::quantile(z, stats::runif(1L, 0.25, 0.75))
    switch(if (is.integer(column)) "line" else sample(shapes, 1L),
      line = if (is.integer(column)) column else z,
      polynomial = standardise(
        drop(outer(pmin(pmax(z, -3), 3), 1:3, "^") %*% (stats::rnorm(3L) / 1:3))
      ),
      step = z > cut,
      kink = pmax(z - cut, 0)
    )
  }
  active <- sample(w, 10L)
  orders <- c(rep(1L, 10L), rep(seq_len(depth)[-1L], each = 4L))
  parts <- vapply(orders, function(order) {
    standardise(Reduce(`*`, lapply(sample(active, order), single), 1))
  }, numeric(rows))
  shared <- stats::rnorm(ncol(parts))
  surface <- function() standardise(drop(parts %*% (shared + 0.7 * stats::rnorm(ncol(parts)))))
  baseline <- surface()
  if (exponential) baseline <- standardise(exp(pmin(baseline, 3) / 2))
  effects <- 0.5 + 0.4 * standardise(parts[, 1L] + parts[, ncol(parts)])
  finish_cohort(w, strength * surface() - 0.4, 1.5 * baseline, effects)
}

cohort_generators <- list(
  `Kinks, steps and two products` = kinked_cohort,
  Linear = function() acic_cohort("line", depth = 1L),
  `Polynomials and their products` = function() acic_cohort(c("line", "polynomial")),
  `Steps and their products` = function() acic_cohort("step"),
  `Steps, products of up to four` = function() acic_cohort("step", depth = 4L),
  `Exponential response` = function() acic_cohort(c("line", "kink", "step"), 3L, 1, TRUE),
  `Poor overlap` = function() acic_cohort(c("line", "kink", "step"), strength = 3)
)
