# car() with numeric and censored outcomes, clusters, surveys and matched sets: how often noise
# gives a rule, and how often an interval holds a confounded exposure's true effect of 0.5.
#   Rscript bench/rules-designs.R [--sets=200] [--seed=1] [--only=REGEX]

source("bench/common.R")

flip <- function(log_odds) runif(length(log_odds)) < plogis(log_odds)

# Mixed columns, of which `shared` makes half the variance within each of the groups `id`.
draw_rows <- function(id, shared) {
  common <- function() if (shared) rnorm(max(id))[id] else rnorm(length(id))
  mixed <- function() (common() + rnorm(length(id))) / sqrt(2)
  data <- data.frame(
    id, a = mixed(), b = exp(mixed()), c = mixed() > 0.8, d = common() > 0,
    e = cut(mixed(), c(-Inf, -1, 0, 1.5, Inf)), f = rnorm(length(id))
  )
  data$x <- flip(data$a + data$c - 0.3 + common())
  list(data = data, frailty = if (shared) rnorm(max(id), sd = 0.5)[id] else 0)
}

outcomes <- list(
  `yes/no` = function(score) flip(score - 0.5),
  number = function(score) score + rnorm(length(score)),
  `skewed number` = function(score) score + rlnorm(length(score)),
  censored = function(score) {
    event <- rexp(length(score), exp(score))
    limit <- rexp(length(score), 0.7)
    survival::Surv(pmin(event, limit), event < limit)
  }
)

design <- function(id, shared = FALSE, ...) list(id = id, shared = shared, arguments = list(...))
designs <- list(
  `2,000 independent rows` = design(1:2000),
  `20 clusters of 50` = design(rep(1:20, 50), TRUE, cluster = "id"),
  `300 people, 5 rows each` = design(rep(1:300, 5), TRUE, cluster = "id"),
  `A weighted survey of 2,000` = design(1:2000, sampling_weights = "w"),
  `300 matched sets of 4` = design(rep(1:300, 4), TRUE, strata = "id")
)

mine <- function(design, outcome, strength) {
  drawn <- draw_rows(design$id, design$shared)
  data <- drawn$data
  data$y <- outcome(drawn$frailty + strength * (0.5 * data$x + 0.5 * data$a + 0.5 * data$c))
  if (!"id" %in% design$arguments) data$id <- NULL
  if ("w" %in% design$arguments) data$w <- exp(data$a / 2 + rnorm(nrow(data), sd = 0.4))
  suppressMessages(do.call(car, c(list(y ~ ., data), design$arguments)))
}

covers <- function(rules) {
  limits <- unlist(car_test(rules, "x=TRUE")[c("conf_low", "conf_high")])
  if (!"difference" %in% names(rules)) limits <- log(limits)
  isTRUE(limits[1L] < 0.5 && 0.5 < limits[2L])
}

percent <- function(x) sprintf("%.1f%%", 100 * mean(x))

sets <- setting("sets", 200L)
cells <- expand.grid(Outcome = names(outcomes), Design = names(designs), stringsAsFactors = FALSE)
cells <- cells[grepl(setting("only", "."), paste(cells$Design, cells$Outcome)), 2:1]
figures <- Map(function(design, outcome) {
  set.seed(setting("seed", 1L))
  data.frame(
    `Noise gives a rule` = percent(replicate(sets, nrow(mine(design, outcome, 0)) > 0L)),
    Covered = percent(replicate(sets, covers(mine(design, outcome, 1)))), check.names = FALSE
  )
}, designs[cells$Design], outcomes[cells$Outcome])
show_table(cbind(cells, do.call(rbind, unname(figures))), paste(sets, "data sets each"))
