# Data with known causes, for bench/rules-accuracy.R. Each generator returns `data` with the outcome
# `y`, `causes`, and perhaps `pairs` that act only together. Apart from the first, none shares code
# or assumptions with simulate_rules().

network <- function(...) function() simulate_rules(...)

signed <- function(count, least, most) sample(c(-1, 1), count, TRUE) * runif(count, least, most)

draw_outcome <- function(score, prevalence = 0.4, link = plogis) {
  shift <- uniroot(function(a) mean(link(score + a)) - prevalence, c(-60, 60))$root
  runif(length(score)) < link(score + shift)
}

# Normal columns from a linear model with two parents each and correlations of about 0.5.
latent_columns <- function(rows, count) {
  z <- matrix(rnorm(rows * count), rows, dimnames = list(NULL, paste0("x", sample(count))))
  for (j in seq_len(count)[-(1:2)]) {
    z[, j] <- z[, j] + z[, sample(j - 1L, 2L)] %*% signed(2L, 0.4, 0.9)
    z[, j] <- z[, j] / sd(z[, j])
  }
  as.data.frame(z)
}

as_binary <- function(z) z > qnorm(runif(1L, 0.25, 0.75))
as_category <- function(z) {
  levels <- sample(3:6, 1L)
  factor(sample(letters[seq_len(levels)])[ceiling(pnorm(z + rnorm(length(z), sd = 0.3)) * levels)])
}

curves <- list(
  function(z) 0.6 * z, function(z) 0.45 * z^2, function(z) sin(1.5 * z),
  function(z) 1.2 * (z > 0.5),
  function(z) 1.2 * abs(z)
)

effect_of <- function(x) {
  if (is.logical(x)) {
    return(signed(1L, 0.6, 1.2) * x)
  }
  if (is.factor(x)) {
    return(sample(seq(0, 1.3, length.out = nlevels(x)))[x])
  }
  sample(c(-1, 1), 1L) * sample(curves, 1L)[[1L]](x)
}

# `kinds` turn latent columns into observed ones, and `finish` makes the outcome from its score.
latent <- function(rows, count, causes, kinds, finish = draw_outcome, missing = 0) {
  function() {
    data <- latent_columns(rows, count)
    data[] <- lapply(data, function(z) sample(kinds, 1L)[[1L]](z))
    chosen <- sample(names(data), causes)
    y <- finish(Reduce(`+`, lapply(data[chosen], effect_of), numeric(rows)))
    data[] <- lapply(data, function(x) replace(x, runif(rows) < missing, NA))
    list(data = cbind(data, y), causes = chosen)
  }
}
binary <- list(as_binary)
mixed <- list(as_binary, as_category, identity)

three_classes <- function(rows) {
  function() {
    data <- as.data.frame(lapply(latent_columns(rows, 30L), as_binary))
    chosen <- sample(names(data), 8L)
    utility <- vapply(split(chosen, 1:2), function(own) {
      score <- Reduce(`+`, lapply(data[own], effect_of))
      score - mean(score)
    }, numeric(rows))
    y <- max.col(cbind(0, utility) - log(rexp(3L * rows)))
    list(data = cbind(data, y = letters[y]), causes = chosen)
  }
}

# Each cause has a strong instrument and a close proxy, and neither acts on the outcome.
instruments <- function(rows) {
  function() {
    data <- list()
    for (j in 1:8) {
      instrument <- runif(rows) < 0.5
      cause <- xor(instrument, runif(rows) < 0.12)
      data[paste0(c("z", "x", "w"), j)] <- list(instrument, cause, xor(cause, runif(rows) < 0.08))
    }
    causes <- paste0("x", 1:8)
    y <- draw_outcome(Reduce(`+`, lapply(data[causes], effect_of)))
    list(data = data.frame(data, y), causes = causes)
  }
}

# Weak causes, each with a close effect that an uncontrolled test would blame.
weak_confounders <- function(rows) {
  function() {
    z <- matrix(runif(rows * 12L) < 0.5, rows)
    data <- data.frame(z = z, x = xor(z, runif(length(z)) < 0.15))
    data$y <- draw_outcome(drop(z %*% c(signed(4L, 0.6, 1.2), signed(8L, 0.15, 0.25))))
    list(data = data, causes = paste0("z.", 1:12))
  }
}

# One numeric cause drives five other columns, and nothing else acts.
numeric_confounder <- function(rows, shape = identity, others = 0L) {
  function() {
    z <- rnorm(rows)
    data <- data.frame(z = exp(z), x = replicate(4L, runif(rows) < plogis(2 * shape(z))))
    data$w <- shape(z) + rnorm(rows)
    score <- 2 * shape(z)
    for (j in seq_len(others)) {
      data[[paste0("c", j)]] <- rnorm(rows)
      score <- score + effect_of(data[[paste0("c", j)]])
    }
    list(
      data = cbind(data, y = draw_outcome(score)),
      causes = c("z", paste0("c", seq_len(others), recycle0 = TRUE))
    )
  }
}

together <- function(rows, count, join, kind = as_binary, effect = 1.2) {
  function() {
    data <- as.data.frame(lapply(latent_columns(rows, count), kind))
    chosen <- sample(names(data), 7L)
    score <- effect * join(data[[chosen[1L]]], data[[chosen[2L]]])
    data$y <- draw_outcome(score + Reduce(`+`, lapply(data[chosen[-(1:2)]], effect_of)))
    list(data = data, causes = chosen[-(1:2)], pairs = list(sort(chosen[1:2], method = "radix")))
  }
}

# A Bayesian network with random probability tables, in which every cause interacts with the rest.
random_tables <- function(rows, count, causes) {
  function() {
    data <- list()
    for (j in seq_len(count)) {
      cell <- if (j > 2L) as.integer(interaction(data[sample(j - 1L, 2L)])) else rep(1L, rows)
      chances <- matrix(rexp(max(cell) * sample(2:4, 1L)), max(cell))[cell, ]
      data[[paste0("x", j)]] <- factor(max.col(chances / rexp(length(chances))))
    }
    chosen <- sample(names(data), causes)
    cell <- as.integer(interaction(data[chosen]))
    list(data = data.frame(data, y = runif(rows) < runif(max(cell))[cell]), causes = chosen)
  }
}

noisy_or <- function(rows, count, causes) {
  function() {
    data <- as.data.frame(lapply(latent_columns(rows, count), function(z) z > 1))
    chosen <- sample(names(data), causes)
    list(data = cbind(data, y = runif(rows) > 0.95 * 0.6^rowSums(data[chosen])), causes = chosen)
  }
}
