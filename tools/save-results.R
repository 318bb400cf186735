# Saves one result of each kind for the tests, which open it in every later release.
# Run it once for each new format version, from the package root, and keep the older files.

library(causalmine)

set.seed(1)
fit <- copula_fit(cbind(iris[3:5], wide = iris$Sepal.Width > 3), chains = 2, draws = 8)
graph <- rank_pc(swiss, alpha = 0.05, tiers = list("Catholic"))
saved <- list(
  rules = list(
    car(Survived ~ ., Titanic), car(Survived ~ ., Titanic, "paired"), car(len ~ ., ToothGrowth)
  ),
  effect = causal_effect(len ~ supp, ToothGrowth, "dose"),
  fit = fit, p_value = copula_ci_test(1L, 4L, 3L, fit),
  # igraph's own format differs between its versions, and igraph upgrades that itself.
  graph = c(
    igraph::as_data_frame(graph, "both"),
    list(attributes = igraph::graph_attr(graph), gaussian = attr(graph, "gaussian"))
  ),
  edges = edge_table(graph), separations = separated_by(graph, "Catholic", names(swiss)[-5L])
)
saveRDS(saved, sprintf("tests/testthat/fixtures/format-%d.rds", fit$format_version))
