triple_search <- function(method) {
  force(method)
  function(formula, data, min_support = 0.05, alpha = 0.05, weights = NULL,
           threads = getOption("causalmine.threads", 2L), ..., breaks = NULL, bins = NULL) {
    check_dots_empty(...)
    weighting <- capture_weights(substitute(weights), parent.frame(), weights)
    study <- make_study(formula, data, weighting, list(breaks = breaks, bins = bins), threads)
    find_triple_rules(method, study, min_support, alpha, threads)
  }
}

#' The CCC and CCU rules for a fixed outcome
#'
#' The two baselines of Li et al. (2013). Each infers that an item causes a class of the outcome
#' from the dependences among that item, the class and one item of another variable, the witness.
#'
#' * **CCC** (Cooper 1997): all three are pairwise dependent, and given the item, the witness is
#'   independent of the class. The item is then a cause, provided that the witness is not an effect
#'   of the item.
#' * **CCU** (Silverstein et al. 2000): item and witness are independent, each depends on the class,
#'   and given the class they depend on each other. Both are then causes, provided that nothing
#'   hidden confounds them with the class.
#'
#' Every test is Pearson's chi-square on yes/no items, and a test that does not reject counts as
#' independence. A missing value is the absence of every item. Any frequent item may be the witness,
#' and one is enough, so false rules multiply with the number of items. Prefer [car()].
#'
#' @inheritParams car
#' @param alpha A number between 0 and 1, the level of each test.
#' @return A data frame with a row for each rule: `lhs`, `rhs`, `variables`, `support`, `count`,
#'   `exposed` and `crude_odds_ratio` as in [car()]; the `p_value` of the crude association; the
#'   strongest `witness`; and the number of `witnesses`.
#' @references Cooper GF (1997). A simple constraint-based algorithm for efficiently mining
#'   observational databases for causal relationships. *Data Mining and Knowledge Discovery* 1,
#'   203-224.
#'
#'   Silverstein C, Brin S, Motwani R, Ullman J (2000). Scalable techniques for mining causal
#'   structures. *Data Mining and Knowledge Discovery* 4, 163-192.
#' @examples
#' set.seed(1)
#' truth <- simulate_rules(n = 2000, p = 8, causes = 3)
#' truth$causes
#' ccc_rules(y ~ ., truth$data)
#' ccu_rules(y ~ ., truth$data)
#' @export
ccc_rules <- triple_search("ccc")

#' @rdname ccc_rules
#' @export
ccu_rules <- triple_search("ccu")

find_triple_rules <- function(method, study, min_support, alpha, threads) {
  settings <- list(
    method = method, min_support = check_number(min_support, 0, 1, open = c(FALSE, TRUE)),
    alpha = check_probability(alpha)
  )
  runtime <- runtime_options(threads)
  coded <- code_study(study, runtime$threads)
  check_classic(study, coded, paste0(method, "_rules()"))
  found <- triple_causes_cpp(coded, settings, runtime)
  warn_of_leaks(found$leaks, coded)
  columns <- c(
    list(
      lhs = label_items(found$cause, coded$variables), rhs = coded$rhs[found$outcome],
      variables = new_variables(as.list(names(coded$variables)[found$cause$variable]))
    ),
    describe_crude(found$crude, found$outcome, coded),
    list(
      p_value = found$p_value, witness = label_items(found$witness, coded$variables),
      witnesses = found$witnesses
    )
  )
  ranked <- order(coded$class_total[found$outcome], found$outcome, found$p_value)
  list2DF(take(columns, ranked), length(ranked))
}
