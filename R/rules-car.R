#' Mine causal association rules
#'
#' @export
car <- function(formula, data, method = c("stratified", "paired"), min_support = 0.05,
                max_length = 2, alpha = 0.05, controls = NULL, weights = NULL,
                threads = getOption("causalmine.threads", 2L), ..., always_control = NULL,
                never_control = NULL, tiers = NULL, breaks = NULL, bins = NULL, runs = 3) {
  check_dots_empty(...)
  settings <- list(
    method = check_choice(method, c("stratified", "paired")),
    min_support = check_number(min_support, 0, 1, open = c(FALSE, TRUE)),
    max_length = check_count(max_length, max = 10L), alpha = check_probability(alpha),
    runs = check_count(runs, max = 31L)
  )
  threads <- runtime_options(threads)$threads
  design <- list(
    controls = controls, always_control = always_control, never_control = never_control,
    tiers = tiers, breaks = breaks, bins = bins
  )
  weighting <- capture_weights(substitute(weights), parent.frame(), weights)
  study <- make_study(formula, data, weighting, design, threads)
  settings$key <- if (settings$method == "paired") draw_key() else 0
  coded <- code_study(study, threads)
  found <- search_rules_cpp(coded, settings, FALSE, runtime_options(threads))
  warn_of_leaks(found, names(coded$variables))
  about <- describe_search(coded, found)
  new_rules(found$report, coded, list(study = study, settings = settings, about = about))
}

warn_of_leaks <- function(found, names) {
  if (length(found$copies) > 0L) {
    warn(
      "outcome_copy", "Left out as a copy of the outcome: ", quote_names(names[found$copies + 1L]),
      ". Drop it from the formula to silence this warning."
    )
  }
  if (length(found$determinants) > 0L) {
    warn(
      "outcome_copy", "The outcome follows without exception from ",
      quote_names(names[found$determinants + 1L]), ", so nothing else can be shown to cause it. ",
      "Drop it from the formula if the outcome was derived from it."
    )
  }
}

# What print() and summary() tell without reading the data again.
describe_search <- function(coded, found) {
  verdicts <- factor(reason_table[, "verdict"], unique(reason_table[, "verdict"]))
  list(
    class_total = stats::setNames(coded$class_total, coded$classes),
    verdicts = vapply(split(found$report$reason_counts[-1L], verdicts), sum, 0),
    variables = lapply(coded$variables, function(variable) variable[names(variable) != "codes"]),
    copies = names(coded$variables)[found$copies + 1L]
  )
}

# The data were read before, so the user has seen its messages.
recode_study <- function(search, threads) {
  threads <- runtime_options(threads)$threads
  suppressMessages(code_study(search$study, threads), classes = "causalmine_message")
}

#' Every candidate rule, with its verdict
#'
#' @export
car_candidates <- function(rules, threads = getOption("causalmine.threads", 2L)) {
  search <- search_of(rules)
  coded <- recode_study(search, threads)
  found <- search_rules_cpp(coded, search$settings, TRUE, runtime_options(threads))
  new_rules(found$report, coded, search, verdicts = TRUE)
}
