# Printing rules and candidates.

format_ratio <- function(x) {
  ifelse(is.na(x), "", sub("[.]$", "", sprintf(ifelse(x >= 1000 & x < 1e6, "%.0f", "%#.3g"), x)))
}

format_p <- function(p) ifelse(is.na(p), "", ifelse(p < 1e-16, "<1e-16", sprintf("%.2g", p)))

printed_columns <- c(
  "lhs", "rhs", "support", "crude_odds_ratio", "odds_ratio", "conf_low", "conf_high", "p_adjusted",
  "exposed_kept"
)
unprinted_columns <- c("variables", "count", "exposed", "p_value", "cohort_size", "p_trend")

# One line for each rule, if the console allows.
condense_rules <- function(x) {
  interval <- paste0("(", format_ratio(x$conf_low), ", ", format_ratio(x$conf_high), ")")
  adjusted <- !all(is.na(x$p_adjusted))
  shown <- list(
    lhs = x$lhs, rhs = x$rhs, support = sprintf("%.2f", x$support),
    crude = format_ratio(x$crude_odds_ratio),
    `odds ratio` = ifelse(is.na(x$odds_ratio), "", paste(format_ratio(x$odds_ratio), interval)),
    p = format_p(if (adjusted) x$p_adjusted else x$p_value),
    kept = ifelse(is.na(x$exposed_kept), "", sprintf("%.0f%%", 100 * x$exposed_kept))
  )
  if (adjusted) names(shown)[names(shown) == "p"] <- "p adj."
  others <- unclass(x)[setdiff(names(x), c(printed_columns, unprinted_columns))]
  structure(c(shown, others), class = "data.frame", row.names = attr(x, "row.names"))
}

#' @export
print.car_rules <- function(x, n = 30, ...) {
  n <- check_count(n, min = 0L, max = Inf)
  whole <- all(c(printed_columns, "p_value") %in% names(x))
  if (is.null(attr(x, "search", exact = TRUE)) || !whole) {
    return(print.data.frame(x, ...))
  }
  search <- search_of(x)
  verdicts <- search$about$verdicts
  cat(
    count_of(nrow(x), if ("verdict" %in% names(x)) "candidate rule" else "causal rule"), " for ",
    search$study$outcome, " (", search$settings$method, " method, ",
    count_of(sum(search$about$class_total), "row"), ")\n",
    sep = ""
  )
  if (nrow(x) > 0L && n > 0L) print(condense_rules(utils::head(x, n)), right = FALSE)
  if (nrow(x) > n) cat("... and", format_count(nrow(x) - n), "more; print(x, n = Inf) shows all.\n")
  if (sum(verdicts) == 0) {
    cat("No value of a possible cause is frequent enough to be a candidate; lower `min_support`.\n")
  } else if (!"verdict" %in% names(x)) {
    cat(
      "Of ", count_of(sum(verdicts), "candidate"), ", ", format_count(verdicts[["untestable"]]),
      " could not be tested; see car_candidates().\n",
      sep = ""
    )
    for (sentence in c(word_controls(search), word_caveats(search))) write_paragraph(sentence)
  }
  invisible(x)
}
