# causal_effect() on two real studies, and beside its peers on data with known effects.
# Rscript bench/effects-accuracy.R [--sets=20] [--methods=causalmine,lm,MatchIt,grf] [--trees=2000]

source("bench/common.R")
source("bench/effects-generators.R")
source("bench/effects-peers.R")

nhefs <- causal_effect(wt82_71 ~ qsmk, causaldata::nhefs, c(
  "sex", "race", "age", "education", "smokeintensity", "smokeyrs", "exercise", "active", "wt71"
))
lalonde <- suppressWarnings(causal_effect(
  re78 ~ treat, rbind(subset(causaldata::nsw_mixtape, treat == 1), causaldata::cps_mixtape),
  c("age", "educ", "black", "hisp", "marr", "nodegree", "re74", "re75"), "exposed"
))
studies <- rbind(as.data.frame(nhefs), as.data.frame(lalonde))
show_table(studies[c("exposure", "estimate", "conf_low", "conf_high")], "NHEFS and LaLonde")

methods <- setting("methods", names(estimators))
rows <- lapply(names(cohort_generators), function(name) {
  set.seed(setting("seed", 1L))
  cohorts <- replicate(setting("sets", 20L), cohort_generators[[name]](), simplify = FALSE)
  truth <- vapply(cohorts, `[[`, 0, "effect")
  cells <- vapply(methods, function(method) {
    fits <- do.call(rbind, run_estimator(method, function(estimator, cohorts, ...) {
      lapply(cohorts, estimator, ...)
    }, cohorts, trees = setting("trees", 2000L)))
    covered <- fits[, 2L] <= truth & truth <= fits[, 3L]
    sprintf("%.3f (%.0f%%)", sqrt(mean((fits[, 1L] - truth)^2)), 100 * mean(covered))
  }, "")
  message(name, ": ", toString(cells))
  data.frame(Design = name, as.list(cells), check.names = FALSE)
})
show_table(do.call(rbind, rows), "RMSE of the average effect, and coverage of 95% intervals")
