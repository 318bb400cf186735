# How often causal_effect()'s 95% intervals hold the truth, for each type of outcome and design.
# Rscript bench/effects-coverage.R [--sets=400] [--only=PATTERN]

source("bench/common.R")

controls <- c("a", "b", "c", "g", "e", "f")

# `logit` and `risk` are the linear predictors of the exposure and of the unexposed outcome.
people <- function(rows = 1000L) {
  d <- data.frame(
    a = stats::rnorm(rows), b = stats::rnorm(rows), c = stats::rlnorm(rows, sdlog = 0.5),
    g = sample(c("p", "q", "r"), rows, TRUE), e = stats::rnorm(rows), f = stats::runif(rows) < 0.4
  )
  d$logit <- 0.6 * d$a + 0.5 * abs(d$b) + 0.5 * (d$g == "q") + 0.3 * d$c - 1.2
  d$risk <- 0.5 * d$a + 0.5 * abs(d$b) + 0.5 * (d$g == "q") + 0.3 * d$c + 0.4 * d$a * d$f - 1.2
  d$x <- stats::runif(rows) < stats::plogis(d$logit)
  d
}
set.seed(1L)
population <- people(1e6)
noise <- function(d) stats::rnorm(nrow(d))
coin <- function(logit) stats::runif(length(logit)) < stats::plogis(logit)
mean_of <- function(link, shift) mean(link(population$risk + shift))
risk_measures <- function(base) {
  risks <- c(mean_of(stats::plogis, base), mean_of(stats::plogis, base + 0.5))
  c(diff(risks), risks[2L] / risks[1L], exp(diff(stats::qlogis(risks))))
}
censor <- function(d, eta) {
  event <- stats::rexp(nrow(d), exp(eta))
  lost <- pmin(stats::rexp(nrow(d), 0.3 * exp(0.5 * d$a)), 2)
  survival::Surv(pmin(event, lost), event <= lost)
}
in_clusters <- function(count, size) {
  id <- rep(seq_len(count), ceiling(size * stats::rlnorm(count, -0.125, 0.5)))
  cbind(people(length(id)), id, shared = stats::rnorm(count)[id], z = stats::rnorm(count)[id])
}
in_sets <- function(count, size) {
  id <- rep(seq_len(count), each = size)
  d <- cbind(people(length(id)), id, shared = stats::rnorm(count)[id])
  d$x <- coin(d$logit + d$shared)
  d$eta <- d$risk + d$shared + 0.5 * d$x
  d
}
surveyed <- function() {
  d <- in_clusters(40L, 100L)
  d$stratum <- d$id %% 10L
  d$y <- d$risk + d$x * (0.5 + d$e) + d$shared / 2 + noise(d)
  d$w <- 1 / stats::plogis(0.5 * d$e + 0.2 * d$y - 1)
  d[stats::runif(nrow(d)) < 1 / d$w, ]
}

# `data` draws the rows, `y` their outcome, and the rest goes to causal_effect().
design <- function(truth, y, data = people, ...) {
  list(truth = truth, y = y, data = data, arguments = list(...))
}
linear <- function(d) d$risk + 0.5 * d$x + noise(d)
varying <- function(d) d$risk + d$x * (0.5 + d$a) + noise(d)
binary <- function(d) coin(d$risk + 0.5 * d$x)
tilted <- function(tilt) 0.5 + stats::weighted.mean(population$a, tilt)
propensity <- stats::plogis(population$logit)
cuts <- c(-1, 0, 1.5)
mean_rank <- function(eta) rowSums(stats::plogis(outer(eta, cuts, "-")))
mean_time <- function(eta) (1 - exp(-1.5 * exp(eta))) / exp(eta)
with_exposure <- function(draw, data = people) {
  function() {
    d <- data()
    d$x <- draw(d)
    d
  }
}
dosed <- with_exposure(function(d) d$logit + noise(d))
few_clusters <- function() in_clusters(20L, 40L)

designs <- list(
  Number = design(0.5, varying),
  `Number, in the exposed` = design(tilted(propensity), varying, target = "exposed"),
  `Number, in the overlap` =
    design(tilted(propensity * (1 - propensity)), varying, target = "overlap"),
  `Number, 100 rows` = design(0.5, linear, function() people(100L)),
  `Yes/no` = design(risk_measures(0), binary),
  `Yes/no, 200 rows` = design(risk_measures(0), binary, function() people(200L)),
  `Yes/no, 5% risk` = design(risk_measures(-3), function(d) coin(d$risk + 0.5 * d$x - 3)),
  `Overdispersed count` = design(
    c(mean_of(exp, 0.5) - mean_of(exp, 0), exp(0.5)),
    function(d) stats::rnbinom(nrow(d), 2, mu = exp(d$risk + 0.5 * d$x))
  ),
  `Ordered, mean rank` = design(
    c(mean_of(mean_rank, 0.5) - mean_of(mean_rank, 0), NA),
    function(d) ordered(findInterval(d$risk + 0.5 * d$x + stats::rlogis(nrow(d)), cuts))
  ),
  `Ordered, no effect` = design(c(0, 1), function(d) {
    ordered(findInterval(d$risk + stats::rlogis(nrow(d)), cuts))
  }),
  `Censored, mean time` = design(
    c(NA, mean_of(mean_time, 0.5) - mean_of(mean_time, 0)),
    function(d) censor(d, d$risk + 0.5 * d$x),
    horizon = 1.5
  ),
  `Censored, no effect` = design(c(1, 0), function(d) censor(d, d$risk)),
  `Three ordered levels` = design(
    c(0.5, 1, 0.5), function(d) d$risk + 0.5 * as.integer(d$x) + noise(d),
    with_exposure(function(d) ordered(findInterval(d$logit + stats::rlogis(nrow(d)), c(-1, 0.5))))
  ),
  Slope = design(0.5, linear, dosed),
  `Hazard ratio per unit` = design(exp(0.5), function(d) censor(d, d$risk + 0.5 * d$x), dosed),
  `Pairs, yes/no` =
    design(exp(0.5), function(d) coin(d$eta), function() in_sets(800L, 2L), strata = "id"),
  `Pairs, number` =
    design(0.5, function(d) d$eta + noise(d), function() in_sets(300L, 2L), strata = "id"),
  `Strata, count` = design(
    exp(0.5), function(d) stats::rpois(nrow(d), exp(d$eta)), function() in_sets(200L, 5L),
    strata = "id"
  ),
  `Strata, censored` =
    design(exp(0.5), function(d) censor(d, d$eta), function() in_sets(50L, 20L), strata = "id"),
  `20 clusters, exposure by row` =
    design(0.5, function(d) linear(d) + d$shared * (1 + d$x / 2), few_clusters, cluster = "id"),
  `20 clusters, exposure by cluster` = design(
    0.5, function(d) linear(d) + d$shared + d$z / 2,
    with_exposure(function(d) d$id <= 10L, few_clusters),
    cluster = "id", controls = c(controls, "z")
  ),
  `The same, yes/no` = design(
    c(0, 1, 1), function(d) coin(d$risk + d$shared),
    with_exposure(function(d) d$id <= 10L, few_clusters),
    cluster = "id"
  ),
  `The same, censored` = design(
    c(1, 0), function(d) censor(d, d$risk + d$shared / 2),
    with_exposure(function(d) d$id <= 10L, few_clusters),
    cluster = "id"
  ),
  `Survey of 40 units` = design(
    0.5, function(d) d$y, surveyed,
    strata = "stratum", cluster = "id", sampling_weights = "w"
  ),
  `A confounder of 200 sites` = design(
    0.5, function(d) d$eta + noise(d), function() transform(in_sets(200L, 8L), id = factor(id)),
    controls = c(controls, "id")
  ),
  `Three confounders, each 20% missing` = design(0.5, function(d) d$y, function() {
    d <- people(500L)
    d$y <- linear(d)
    for (name in c("a", "b", "g")) d[[name]][coin(d$y / 2 - 1.5)] <- NA
    d
  })
)

rows <- lapply(grep(setting("only", "."), names(designs), value = TRUE), function(name) {
  set.seed(setting("seed", 1L))
  design <- designs[[name]]
  is_known <- !is.na(design$truth)
  truth <- design$truth[is_known]
  arguments <- utils::modifyList(list(formula = y ~ x, controls = controls), design$arguments)
  runs <- replicate(setting("sets", 400L), simplify = FALSE, {
    d <- design$data()
    d$y <- design$y(d)
    effect <- suppressMessages(suppressWarnings(do.call(causal_effect, c(arguments, list(d)))))
    as.data.frame(effect)[is_known, ]
  })
  column <- function(name) matrix(vapply(runs, `[[`, truth, name), length(truth))
  covered <- rowMeans(column("conf_low") <= truth & truth <= column("conf_high"))
  estimates <- column("estimate")[1L, ]
  scale <- if (endsWith(runs[[1L]]$measure[1L], "ratio")) log else identity
  error <- sqrt(mean(column("std_error")[1L, ]^2))
  data.frame(
    Design = name, Covered = toString(sprintf("%.0f%%", 100 * covered)),
    `Bias / SE` = round(mean(scale(estimates) - scale(truth[1L])) / error, 2L),
    `SD / SE` = round(stats::sd(scale(estimates)) / error, 2L), check.names = FALSE
  )
})
show_table(do.call(rbind, rows), "Coverage of 95% intervals, for each measure in turn")
