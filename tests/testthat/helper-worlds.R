# Causal models that are no Gaussian copula. Each world gives a function of the parents' columns
# that draws one more column.

standardised <- function(x) (x - mean(x)) / max(stats::sd(x), 1e-12)
one_of <- function(choices) choices[[sample(length(choices), 1L)]]
signed_weight <- function() one_of(c(-1, 1)) * stats::runif(1L, 0.4, 1)

monotone_curves <- list(
  identity, function(x) tanh(1.5 * x), function(x) log1p(exp(2 * x)),
  function(x) sign(x) * abs(x)^1.5, function(x) exp(pmin(x, 3) / 1.5)
)
bent_curves <- list(function(x) pmin(x^2, 6), abs, function(x) sin(2 * x))

# Categories get a fresh effect for each level.
effect_of <- function(x, curves) {
  if (is.factor(x)) x <- stats::rnorm(nlevels(x))[x]
  signed_weight() * standardised(one_of(curves)(standardised(x)))
}

predictor <- function(parents, n, curves = list(identity), products = 0) {
  total <- Reduce(`+`, lapply(parents, effect_of, curves), numeric(n))
  if (length(parents) > 1L && stats::runif(1L) < products) {
    pair <- lapply(sample(parents, 2L), effect_of, list(identity))
    total <- total + 0.7 * signed_weight() * standardised(pair[[1L]] * pair[[2L]])
  }
  total
}

regression_column <- function(parents, n, ...) {
  linear <- function() predictor(parents, n, ...)
  switch(sample(4L, 1L, prob = c(0.4, 0.25, 0.15, 0.2)),
    linear() + stats::rnorm(n),
    stats::runif(n) < stats::plogis(1.5 * linear() + stats::runif(1L, -1, 1)),
    stats::rpois(n, exp(1 + pmin(0.5 * linear(), 3))),
    {
      utility <- replicate(one_of(3:4), linear() - log(stats::rexp(n)))
      factor(letters[max.col(utility, "first")])
    }
  )
}

table_column <- function(parents, n) {
  levels <- one_of(2:4)
  cell <- if (length(parents) > 0L) as.integer(interaction(parents, drop = TRUE)) else rep(1L, n)
  shape <- if (length(parents) > 0L) 0.7 else 5
  odds <- matrix(stats::rgamma(max(cell) * levels, shape), ncol = levels)
  factor(letters[max.col(log(odds[cell, ]) - log(stats::rexp(n * levels)), "first")])
}

worlds <- list(
  "monotone curves" = function(parents, n) {
    predictor(parents, n, monotone_curves) + standardised(stats::rgamma(n, 3))
  },
  "bent curves" = function(parents, n) {
    predictor(parents, n, c(monotone_curves, bent_curves)) + stats::rnorm(n)
  },
  products = function(parents, n) predictor(parents, n, products = 0.7) + stats::rnorm(n),
  regressions = regression_column,
  "curved regressions" = function(parents, n) {
    regression_column(parents, n, c(rep(list(identity), 4L), monotone_curves, bent_curves), 0.4)
  },
  tables = table_column
)

# About 1.6 edges a variable, and at most four parents.
simulate_world <- function(world, n, p = 20L, missing = 0) {
  names <- paste0("x", sample(p))
  parents <- lapply(seq_len(p), function(child) {
    earlier <- which(stats::runif(child - 1L) < 3.5 / (p - 1))
    names[utils::head(earlier[sample.int(length(earlier))], 4L)]
  })
  data <- list()
  for (k in seq_len(p)) data[[names[k]]] <- worlds[[world]](data[parents[[k]]], n)
  hide <- function(x) replace(x, stats::runif(n) < missing, NA)
  data <- lapply(data[paste0("x", seq_len(p))], hide)
  list(
    data = list2DF(data),
    dag = igraph::graph_from_data_frame(
      data.frame(from = unlist(parents), to = rep(names, lengths(parents))),
      vertices = names(data)
    )
  )
}
