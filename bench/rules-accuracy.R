# How many of car()'s rules are false and how many causes it finds, on data with known causes.
# A rule is false if it holds a variable that does not act on the outcome.
#   Rscript bench/rules-accuracy.R [--sets=30] [--seed=1] [--method=stratified] [--only=REGEX]

source("bench/common.R")
source("bench/rules-generators.R")

score_rules <- function(truth, method) {
  rules <- suppressMessages(car(y ~ ., truth$data, method = method))
  false <- !vapply(rules$variables, function(x) all(x %in% unlist(truth[c("causes", "pairs")])), NA)
  has_pair <- function(pair) any(vapply(rules$variables, identical, NA, pair))
  c(
    rules = nrow(rules), false = sum(false) / max(1L, nrow(rules)), any_false = any(false),
    causes = mean(truth$causes %in% unlist(rules$variables[!false])),
    pairs = mean(vapply(truth$pairs, has_pair, NA))
  )
}

percent <- function(x) ifelse(is.nan(x), "", sprintf("%.1f%%", 100 * x))

run_designs <- function(title, designs, sets = setting("sets", 30L)) {
  designs <- designs[grepl(setting("only", "."), paste(title, names(designs)))]
  if (length(designs) == 0L) {
    return(invisible())
  }
  method <- setting("method", "stratified")
  means <- vapply(designs, function(generate) {
    set.seed(setting("seed", 1L))
    rowMeans(replicate(sets, score_rules(generate(), method)))
  }, numeric(5L))
  show_table(data.frame(
    Data = names(designs), Rules = means["rules", ], `False rules` = percent(means["false", ]),
    `Sets with a false rule` = percent(means["any_false", ]),
    `Causes found` = percent(means["causes", ]), `Pair found` = percent(means["pairs", ]),
    check.names = FALSE
  ), paste0(title, " (", sets, " data sets each)"))
}

grid <- data.frame(
  rows = c(2000, 2000, 2000, 2000, 10000, 10000, 50000, 50000),
  predictors = c(20, 50, 50, 100, 20, 100, 20, 100), causes = c(5, 6, 25, 25, 10, 25, 5, 25)
)
grid_designs <- function(levels) {
  stats::setNames(
    Map(network, grid$rows, grid$predictors, grid$causes, 1L, list(levels)),
    sprintf("%d rows, %d predictors, %d causes", grid$rows, grid$predictors, grid$causes)
  )
}
run_designs("Yes/no predictors", grid_designs(2L))
run_designs("Predictors with 2 to 5 values", grid_designs(2:5))

many_sets <- 10L * setting("sets", 30L)
run_designs("Noise", sets = many_sets, list(
  `2,000 rows, 20 yes/no` = network(2000, 20, 0),
  `5,000 rows, 50 with 2 to 5 values` = network(5000, 50, 0, levels = 2:5),
  `2,000 rows, 30 mixed` = latent(2000, 30, 0, mixed),
  `2,000 rows, 30 mixed, 2% cases` = latent(2000, 30, 0, mixed, function(x) draw_outcome(x, 0.02)),
  `150 rows, 200 numeric` = latent(150, 200, 0, list(identity))
))
run_designs("A strong numeric confounder, 20,000 rows", sets = 0.4 * many_sets, list(
  Linear = numeric_confounder(20000),
  `U-shaped` = numeric_confounder(20000, function(z) z^2 - 1),
  Wavy = numeric_confounder(20000, function(z) sin(3 * z)),
  `Wavy, among 5 more numeric causes` = numeric_confounder(20000, function(z) sin(3 * z), 5L)
))
run_designs("Other generators", list(
  `Thresholded normals, 2,000 x 50, 10 causes` = latent(2000, 50, 10, binary),
  `Mixed, nonlinear, 3,000 x 30, 8 causes` = latent(3000, 30, 8, mixed),
  `Mixed, nonlinear, 30,000 x 40, 20 causes` = latent(30000, 40, 20, mixed),
  `Numeric, nonlinear, 10,000 x 30, 10 causes` = latent(10000, 30, 10, list(identity)),
  `Probit outcome, 20,000 x 30` = latent(
    20000, 30, 10, mixed, function(x) draw_outcome(x, link = pnorm)
  ),
  `2% cases, 20,000 x 30` = latent(20000, 30, 8, mixed, function(x) draw_outcome(x, 0.02)),
  `10% missing, 5,000 x 30` = latent(5000, 30, 8, mixed, missing = 0.1),
  `30% missing, 30,000 x 30` = latent(30000, 30, 8, mixed, missing = 0.3),
  `2% cases, 3,000 x 20` = latent(3000, 20, 4, mixed, function(x) draw_outcome(x, 0.02)),
  `Mixed, 300 x 15, 3 causes` = latent(300, 15, 3, mixed),
  `Random tables, 20,000 x 25` = random_tables(20000, 25, 4),
  `Noisy or, 20,000 x 40` = noisy_or(20000, 40, 10),
  `Three classes, 5,000 x 30` = three_classes(5000),
  `Instruments and proxies, 5,000 rows` = instruments(5000),
  `Weak confounders, 5,000 rows` = weak_confounders(5000),
  `Exclusive or, 2,000 x 50` = together(2000, 50, xor),
  `Both needed, 5,000 x 30` = together(5000, 30, `&`),
  `Product of two numbers, 5,000 x 20` = together(5000, 20, `*`, identity, 0.6)
))

if (grepl(setting("only", "."), "Intervals")) {
  cover <- function(rows, count, causes) {
    data <- as.data.frame(lapply(latent_columns(rows, count), as_binary))
    effects <- signed(causes, 0.6, 1.2)
    data$y <- draw_outcome(drop(as.matrix(data[seq_len(causes)]) %*% effects))
    all <- car_candidates(car(y ~ ., data, max_length = 1))
    wanted <- paste0(names(data)[seq_len(causes)], "=TRUE y=TRUE")
    own <- all[match(wanted, paste(all$lhs, all$rhs)), ]
    mean(own$conf_low < exp(effects) & exp(effects) < own$conf_high)
  }
  set.seed(setting("seed", 1L))
  sizes <- data.frame(Rows = c(2000L, 2000L, 20000L), Predictors = 40L, Causes = c(5L, 20L, 20L))
  covered <- apply(sizes, 1L, function(x) mean(replicate(100L, cover(x[1L], x[2L], x[3L]))))
  show_table(
    cbind(sizes, Covered = percent(covered)), "95% intervals of true causes (100 data sets)"
  )
}

if (grepl(setting("only", "."), "Alarm")) {
  alarm <- read_public_data("alarm")
  edges <- read_public_data("alarm_edges")
  leaves <- vapply(setdiff(edges$to, edges$from), function(leaf) {
    data <- cbind(alarm[names(alarm) != leaf], y = alarm[[leaf]])
    score_rules(
      list(data = data, causes = edges$from[edges$to == leaf]), setting("method", "stratified")
    )
  }, numeric(5L))
  show_table(title = "Alarm, with each childless node as the outcome", data.frame(
    Outcomes = ncol(leaves), Rules = sum(leaves["rules", ]),
    False = sum(leaves["rules", ] * leaves["false", ]),
    `Parents found` = percent(mean(leaves["causes", ])),
    check.names = FALSE
  ))
}
