# The experiments of Li et al. (2013), on the same five data sets.
#   Rscript bench/rule-paper.R [--only=counts,table,sick,stability,scaling]

source("bench/common.R")
source("bench/rules-data.R")

wanted <- setting("only", c("counts", "table", "sick", "stability", "scaling"))
set.seed(1)

# The paper keeps the 89 genes with the best gain ratio, each cut at its median. With equal halves,
# that is the order of the information gain.
lung_genes <- function(count) {
  lung <- read_public_data("harvard_lung_156")
  genes <- lapply(lung[names(lung) != "class"], function(x) ifelse(x > median(x), "up", "down"))
  gain <- vapply(genes, function(x) loglin(table(x, lung$class), list(1, 2), print = FALSE)$lrt, 0)
  data.frame(genes[order(-gain)[seq_len(count)]], class = lung$class, check.names = FALSE)
}

adult <- adult_nominal()
sick <- read_public_data("sick")
census <- census_nominal()

if ("counts" %in% wanted) {
  count_rules <- function(name, formula, data, min_support) {
    mine <- function(method, ...) car(formula, data, method, min_support, max_length = 4, ...)
    paired <- mine("paired")
    stratified <- mine("stratified")
    # The stratified method prunes no extension of a causal rule, so it lists every association.
    all <- car_candidates(stratified)
    classes <- attr(all, "search")$about$class_total
    in_class <- all$count / all$support
    unexposed_cases <- pmax(1, in_class - all$count)
    unexposed_others <- pmax(1, sum(classes) - all$exposed - (in_class - all$count))
    others <- pmax(1, all$exposed - all$count)
    log_ratio <- log(all$count * unexposed_others / (others * unexposed_cases))
    error <- sqrt(1 / all$count + 1 / others + 1 / unexposed_cases + 1 / unexposed_others)
    data.frame(
      Data = name, Associations = sum(log_ratio > qnorm(0.975) * error), Paired = nrow(paired),
      `Paired, 1 or 2 items` = sum(lengths(paired$variables) <= 2L), Stratified = nrow(stratified),
      check.names = FALSE
    )
  }
  show_table(title = "Associations against causal rules, up to 4 items", rbind(
    count_rules("Hypothyroid", class ~ ., read_public_data("hypothyroid"), 0.05),
    count_rules("Sick", class ~ ., sick, 0.05), count_rules("Adult", income ~ ., adult, 0.05),
    count_rules("Census", income ~ ., census, 0.05),
    count_rules("Lung", class ~ ., lung_genes(89), 0.35)
  ))
}

single_rules <- function(formula, data, min_support) {
  list(
    Paired = car(formula, data, "paired", min_support, 1),
    Stratified = car(formula, data, "stratified", min_support, 1),
    CCC = ccc_rules(formula, data, min_support), CCU = ccu_rules(formula, data, min_support)
  )
}

if ("table" %in% wanted) {
  found <- single_rules(income ~ ., adult, 0.01)
  in_sick <- single_rules(class ~ ., sick, 0.05)
  show_table(
    data.frame(
      Data = c("Adult", "Sick"), rbind(vapply(found, nrow, 0L), vapply(in_sick, nrow, 0L))
    ),
    "Rules of one item"
  )
  listed <- table_iv()
  marks <- lapply(found, function(rules) {
    rhs <- vapply(listed$lhs, function(lhs) toString(rules$rhs[rules$lhs == lhs]), "")
    ifelse(rhs == listed$rhs, "yes", ifelse(rhs == "", "", "reversed"))
  })
  totals <- c(list(lhs = "Found", rhs = ""), lapply(marks, function(mark) sum(mark == "yes")))
  show_table(rbind(data.frame(listed, marks), totals), "The frequent rules of Table IV")
}

if ("sick" %in% wanted) {
  for (method in c("paired", "stratified")) {
    rules <- car(class ~ ., sick, method)
    shown <- rules[vapply(rules$variables, function(names) "age" %in% names, NA), ]
    show_table(
      as.data.frame(shown)[c("lhs", "rhs", "crude_odds_ratio", "odds_ratio", "conf_low")],
      sprintf("Rules on age in Sick, %s: %d of %d", method, nrow(shown), nrow(rules))
    )
  }
}

if ("stability" %in% wanted) {
  compare_runs <- function(name, formula, data, min_support) {
    runs <- replicate(3L, simplify = FALSE, {
      rules <- car(formula, data, "paired", min_support, runs = 1)
      paste(rules$lhs, rules$rhs)
    })
    votes <- table(unlist(runs))
    data.frame(
      Data = name, `Single runs` = toString(lengths(runs)), `In any` = length(votes),
      `In two or more` = sum(votes >= 2L), `In all` = sum(votes == 3L), check.names = FALSE
    )
  }
  show_table(title = "Three runs of the paired method, up to 2 items", rbind(
    compare_runs("Adult", income ~ ., adult, 0.01), compare_runs("Sick", class ~ ., sick, 0.05)
  ))
}

if ("scaling" %in% wanted) {
  time_methods <- function(size, formula, data, min_support) {
    time <- function(mine, ...) seconds(mine(formula, data, min_support = min_support, ...), 0.15)
    data.frame(
      Size = size, CAR1 = time(car, method = "paired", max_length = 1),
      CAR2 = time(car, method = "paired"), Stratified = time(car), CCC = time(ccc_rules),
      CCU = time(ccu_rules)
    )
  }
  by_rows <- lapply(c(50000L, 150000L, 250000L), function(rows) {
    time_methods(paste(rows, "rows"), income ~ ., census[seq_len(rows), ], 0.05)
  })
  genes <- lung_genes(89)
  by_genes <- lapply(c(30L, 60L, 89L), function(count) {
    time_methods(paste(count, "genes"), class ~ ., genes[c(seq_len(count), 90L)], 0.35)
  })
  show_table(do.call(rbind, c(by_rows, by_genes)), "Seconds, on Census and on Lung")
}
