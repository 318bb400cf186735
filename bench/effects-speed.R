# The time of causal_effect() beside grf and MatchIt, on 2 threads.
# Rscript bench/effects-speed.R [--rows=2000] [--columns=20] [--methods=causalmine,MatchIt,grf]
#   [--matching=nearest] [--trees=2000] [--timeout=SECONDS, for grf]

source("bench/common.R")
source("bench/measure.R")
source("bench/effects-generators.R")
source("bench/effects-peers.R")

set.seed(1L)
cohort <- kinked_cohort(setting("rows", 2000L), setting("columns", 20L))
methods <- setting("methods", c("causalmine", "MatchIt", "grf"))
times <- vapply(methods, function(method) {
  run_estimator(method, function(estimator, ...) seconds(estimator(...), budget = 3), cohort,
    matching = setting("matching", "nearest"), trees = setting("trees", 2000L)
  )
}, 0)
show_table(data.frame(method = methods, seconds = times), "Time for one effect")
megabytes <- measure(function() estimators$causalmine(cohort))[["megabytes"]]
cat("causal_effect() takes", megabytes, "MB beside the data's", object.size(cohort) %/% 2^20, "\n")
