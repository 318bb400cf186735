#' Every candidate rule, with its verdict
#'
#' Repeats the search that made `rules`, and lists every frequent pattern with what became of it.
#'
#' | Verdict | Meaning |
#' |---|---|
#' | raises the odds | A rule of [car()] |
#' | lowers the odds | The same evidence, with an odds ratio below 1 |
#' | no evidence | No evidence of an effect, which is not evidence of none: read the interval |
#' | untestable | The cohort is too small for any result, or another column is too alike |
#' | redundant | Another rule says the same |
#'
#' For a number or a censored time, "odds" reads "mean" or "hazard".
#' The paired method neither counts nor lists the extensions of a causal rule.
#'
#' @param rules A result of [car()], or any subset of its rows.
#' @inheritParams shared-arguments
#' @return A data frame like that of [car()], with two more columns: `verdict` and `reason`. The
#'   reason of an untestable candidate names the controls that emptied its cohort. A candidate that
#'   was settled without a cohort has `NA` in the cohort's columns.
#' @examples
#' candidates <- car_candidates(car(Survived ~ ., Titanic))
#' table(candidates$reason)
#' subset(candidates, verdict == "no evidence" & lengths(variables) == 1)
#' @export
car_candidates <- function(rules, threads = getOption("causalmine.threads", 2L)) {
  search <- search_of(rules)
  coded <- recode_study(search, threads)
  found <- search_rules_cpp(coded, search$settings, TRUE, runtime_options(threads))
  new_rules(found$report, coded, search, verdicts = TRUE)
}
