# Rules in the forms that other packages take.

#' Rules as tidy tables
#'
#' Methods for the generics package, which broom exports too. They take a result of [car()], or
#' some of its rows.
#'
#' @return `tidy()` gives a plain data frame with a row for each rule and broom's names: `lhs`,
#'   `rhs`, `support`, `crude.estimate`, `estimate` (the matched effect), `conf.low`,
#'   `conf.high`, `p.value`, `adj.p.value` and `nobs` (the cohort's size), and the `verdict` of
#'   candidates. `glance()` gives one row on the whole search: its settings, its size, and how many
#'   candidates got each verdict.
#' @examplesIf requireNamespace("generics", quietly = TRUE)
#' rules <- car(Survived ~ ., Titanic)
#' generics::tidy(rules)
#' generics::glance(rules)
#' @name tidy.car_rules
#' @rawNamespace S3method(generics::tidy, car_rules, tidy_rules)
#' @rawNamespace S3method(generics::glance, car_rules, glance_rules)
#' @aliases glance.car_rules
NULL

tidy_rules <- function(x, ...) {
  from <- c(
    lhs = "lhs", rhs = "rhs", verdict = "verdict", support = "support",
    crude.estimate = paste0("crude_", measure_of(x)), estimate = measure_of(x),
    conf.low = "conf_low", conf.high = "conf_high", p.value = "p_value",
    adj.p.value = "p_adjusted", nobs = "cohort_size"
  )
  list2DF(lapply(from[from %in% names(x)], function(name) x[[name]]), nrow(x))
}

glance_rules <- function(x, ...) {
  search <- search_of(x)
  verdicts <- search$about$verdicts
  data.frame(
    search$settings[c("method", "min_support", "max_length", "alpha")],
    nobs = sum(search$about$class_total), variables = length(exposures_of(search)),
    candidates = sum(verdicts),
    stats::setNames(as.list(verdicts), chartr(" ", ".", names(verdicts)))
  )
}

#' Rules for the arules package
#'
#' @inheritParams car_candidates
#' @return An object of arules' class `rules`, over all items of the search. Its quality measures
#'   are arules' own `support`, `confidence`, `coverage`, `lift` and `count`, then `local_support`
#'   (the `support` of [car()]) and the other numeric columns of `rules`.
#' @examplesIf requireNamespace("arules", quietly = TRUE)
#' \donttest{
#' arules::inspect(as_arules(car(Survived ~ ., Titanic)))
#' }
#' @export
as_arules <- function(rules) {
  search <- search_of(rules)
  place <- index_rules(rules)
  if (search$about$kind != "classes") {
    abort("bad_argument", "arules holds only rules for classes. Use as.data.frame() for these.")
  }
  require_package("arules", "to convert rules")
  index <- search$index
  variables <- search$about$variables
  classes <- search$about$class_total
  conditions <- lapply(variables, conditions_of)
  labels <- item_labels(
    rep(c(names(variables), search$study$outcome), c(lengths(conditions), length(classes))),
    c(unlist(conditions, use.names = FALSE), value_conditions(names(classes)))
  )
  lhs <- split_parts(label_items(index$items, variables), index$length)[place]

  count <- index$crude$exposed_cases[place]
  exposed <- count + index$crude$exposed_others[place]
  in_class <- unname(classes[index$outcome[place]])
  quality <- list(
    support = count / sum(classes), confidence = count / exposed, coverage = exposed / sum(classes),
    lift = count / exposed / (in_class / sum(classes)), count = count,
    local_support = count / in_class
  )
  others <- Filter(is.numeric, unclass(rules)[setdiff(names(rules), names(quality))])
  methods::new(
    "rules",
    lhs = arules::encode(lhs, labels), rhs = arules::encode(as.list(index$rhs[place]), labels),
    quality = list2DF(c(quality, others), length(place))
  )
}
