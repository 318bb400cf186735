# Each estimator takes a cohort of bench/effects-generators.R, and gives the average effect with the
# ends of its 95% interval.

estimators <- list(
  causalmine = function(cohort, ...) {
    effect <- suppressWarnings(causalmine::causal_effect(y ~ x, cohort$data, cohort$controls))
    c(effect$estimate, effect$conf_low, effect$conf_high)
  },
  lm = function(cohort, ...) {
    model <- stats::lm(y ~ ., cohort$data)
    c(stats::coef(model)[["x"]], stats::confint(model, "x"))
  },
  # Subclasses of the propensity score are MatchIt's way to an average over all rows that needs no
  # other package. "nearest", its default, gives the effect in the exposed.
  MatchIt = function(cohort, matching = "subclass", ...) {
    matched <- MatchIt::match.data(suppressWarnings(MatchIt::matchit(
      stats::reformulate(cohort$controls, "x"), cohort$data,
      method = matching, estimand = if (matching == "nearest") "ATT" else "ATE"
    )))
    formula <- stats::reformulate(c("x", cohort$controls), "y")
    model <- stats::lm(formula, matched, weights = weights)
    error <- sqrt(sandwich::vcovHC(model, "HC1")["x", "x"])
    stats::coef(model)[["x"]] + c(0, -1.96, 1.96) * error
  },
  grf = function(cohort, trees = 2000L, ...) {
    controls <- stats::model.matrix(~ . - 1, cohort$data[cohort$controls])
    forest <- grf::causal_forest(
      controls, cohort$data$y, cohort$data$x,
      num.trees = trees, num.threads = 2L, seed = 1L
    )
    effect <- suppressWarnings(grf::average_treatment_effect(forest))
    effect[["estimate"]] + c(0, -1.96, 1.96) * effect[["std.err"]]
  }
)

# Calls job(estimator, ...) in the R that has the method's package.
run_estimator <- function(method, job, ...) {
  if (method != "grf") {
    return(job(estimators[[method]], ...))
  }
  in_peer_r(job, estimators[[method]], ..., timeout = setting("timeout", 0L))
}
