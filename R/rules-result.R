# The data frame of rules or candidates. Its attribute "search" keeps the study and the settings,
# and an index that finds a row's items again from its text, whatever was done to the rows.

# In the order of Reason in src/core/rules/lattice.h.
reason_table <- matrix(ncol = 2L, byrow = TRUE, dimnames = list(NULL, c("verdict", "reason")), c(
  "causal", "raises the odds in its cohort",
  "not causal", "no positive crude association",
  "not causal", "no significant rise in its cohort",
  "not causal", "shows no more than its parts",
  "not causal", "one of its items adds nothing",
  "untestable", "no exposed row has an unexposed match",
  "untestable", "too few informative matches",
  "redundant", "extends a causal rule",
  "redundant", "covers the same rows as one of its parts",
  "redundant", "explained by other combinations",
  "redundant", "acts only within a reported combination"
))

new_rules <- function(report, coded, search, verdicts = FALSE) {
  lhs <- join_parts(label_items(report$items, coded$variables), report$length)
  variables <- split_parts(
    as.character(names(coded$variables))[report$items$variable], report$length
  )
  finding <- match(report$finding, seq_along(report$findings$run) - 1L)
  estimates <- lapply(report$findings[1:7], function(x) replace(x, is.nan(x), NA)[finding])
  crude <- describe_crude(report$crude, report$outcome, coded)
  estimates$exposed_kept <- estimates$exposed_kept / crude$exposed
  columns <- c(
    list(lhs = lhs, rhs = coded$rhs[report$outcome], variables = new_variables(variables)),
    if (verdicts) word_verdicts(report, finding, names(coded$variables)),
    crude, estimates
  )
  search$index <- c(report[c("length", "items", "outcome", "crude")], list(
    lhs = lhs, rhs = columns$rhs,
    run = report$findings$run[finding]
  ))
  # The rarer class is mostly the one of interest.
  ranked <- order(
    coded$class_total[report$outcome], report$outcome, report$length, estimates$p_value,
    -estimates$odds_ratio, lhs,
    method = "radix"
  )
  structure(
    list2DF(take(columns, ranked), length(lhs)),
    class = c("car_rules", "data.frame"), search = search, format_version = 1L
  )
}

describe_crude <- function(crude, outcome, coded) {
  ratio <- crude$exposed_cases * crude$unexposed_others / (
    crude$exposed_others * crude$unexposed_cases
  )
  list(
    support = crude$exposed_cases / coded$class_total[outcome], count = crude$exposed_cases,
    exposed = crude$exposed_cases + crude$exposed_others,
    crude_odds_ratio = replace(ratio, is.nan(ratio), NA)
  )
}

word_verdicts <- function(report, finding, names) {
  verdict <- unname(reason_table[report$reason, "verdict"])
  reason <- unname(reason_table[report$reason, "reason"])
  stuck <- which(verdict == "untestable" & report$findings$blocker_count[finding] > 0)
  first <- report$findings$blockers[finding[stuck]]
  more <- report$findings$blocker_count[finding[stuck]] - lengths(first)
  listed <- join_parts(paste0("`", names, "`")[unlist(first) + 1L], lengths(first), ", ")
  reason[stuck] <- paste0(
    reason[stuck], " on ", listed, ifelse(more > 0, paste(" and", more, "more"), "")
  )
  list(verdict = verdict, reason = reason)
}

search_of <- function(rules, name = deparse1(substitute(rules))) {
  search <- attr(rules, "search", exact = TRUE)
  if (!is.data.frame(rules) || !is.list(search)) {
    reject_argument(name, "a result of car(), or some of its rows", rules)
  }
  if (!identical(attr(rules, "format_version"), 1L)) {
    abort("bad_argument", "`", name, "` comes from another version of causalmine. Run car() again.")
  }
  search
}

check_rule_columns <- function(rules, columns) {
  lost <- setdiff(columns, names(rules))
  if (length(lost) > 0L) {
    abort(
      "bad_argument", "The rules have lost their column ", quote_names(lost),
      ". Keep it when you subset."
    )
  }
}

# The places of the rows of `rules` in their search's index.
index_rules <- function(rules) {
  index <- search_of(rules)$index
  check_rule_columns(rules, c("lhs", "rhs"))
  place <- match(paste(rules$lhs, rules$rhs, sep = "\n"), paste(index$lhs, index$rhs, sep = "\n"))
  if (anyNA(place)) {
    abort(
      "bad_argument", "The rule `", rules$lhs[is.na(place)][1L], "` is not from the search that ",
      "made `rules`. Leave `lhs` and `rhs` as they are, or use car_test() for a rule of your own."
    )
  }
  place
}

#' @export
`[.car_rules` <- function(x, ...) {
  subset <- NextMethod()
  if (is.data.frame(subset)) {
    attr(subset, "search") <- attr(x, "search", exact = TRUE)
    attr(subset, "format_version") <- attr(x, "format_version")
  }
  subset
}

# Rows from several searches have no one study to go back to.
#' @export
rbind.car_rules <- function(...) {
  combined <- rbind.data.frame(...)
  searches <- lapply(Filter(is.data.frame, list(...)), attr, "search", exact = TRUE)
  if (!all(vapply(searches, identical, NA, searches[[1L]]))) attr(combined, "search") <- NULL
  combined
}

# What print() and summary() tell without reading the data again.
describe_search <- function(coded, found) {
  verdicts <- factor(reason_table[, "verdict"], unique(reason_table[, "verdict"]))
  list(
    class_total = stats::setNames(coded$class_total, coded$classes),
    verdicts = vapply(split(found$report$reason_counts[-1L], verdicts), sum, 0),
    variables = lapply(coded$variables, function(variable) variable[names(variable) != "codes"]),
    checksum = checksum_of(coded), copies = names(coded$variables)[found$copies + 1L]
  )
}

# The data were read before, so the user has seen its messages.
recode_study <- function(search, threads) {
  threads <- runtime_options(threads)$threads
  coded <- suppressMessages(code_study(search$study, threads), classes = "causalmine_message")
  if (!identical(checksum_of(coded), search$about$checksum)) {
    abort(
      "changed_data", "The data were changed in place after car() read them, as data.table's `:=` ",
      "does. Run car() again, or give it a copy() of the table."
    )
  }
  coded
}

# A result shares its columns with the user's data, and knows its items only by number.
checksum_of <- function(coded) {
  checksum_cpp(c(coded[c("outcome", "weights")], lapply(coded$variables, `[[`, "codes")))
}
