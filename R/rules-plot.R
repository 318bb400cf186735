# Pictures of rules: crude against matched odds ratios, and one rule's balance.

before_colour <- plot_colours[["vermillion"]]
after_colour <- plot_colours[["blue"]]

#' Plot rules, or the balance of one rule's cohort
#'
#' Without `rule`, a forest plot: each rule's crude odds ratio beside the matched one and its
#' interval. A line that crosses 1 is Simpson's paradox. With `rule`, the standardised difference
#' between exposed and unexposed rows in every other variable, before and after matching.
#'
#' The balance of an ordered variable is that of its normal scores, and of any other that of its
#' least balanced value. After matching, strata count as they do in the odds ratio. The prognostic
#' and the propensity score are shown too, where the cohort was matched on them. A variable that is
#' no control need not balance.
#'
#' @param x A result of [car()], [car_candidates()] or [car_test()], or some of its rows.
#' @param rule `NULL`, a row number in `x`, or the `lhs` of a rule.
#' @param n A whole number, the most rules or variables to show. The rules are shared out among the
#'   classes in the order of `x`, and the variables are the least balanced.
#' @param main A title, or `NULL` for the default.
#' @inheritParams shared-arguments
#' @param ... Must be empty.
#' @return Invisibly, a data frame of what was drawn: the rules, or each `variable` with whether it
#'   is a `control`, and its difference `before` and `after` matching.
#' @examples
#' rules <- car(Survived ~ ., Titanic)
#' plot(rules)
#' plot(rules, rule = "Class=Crew")
#' @export
plot.car_rules <- function(x, rule = NULL, n = 24, main = NULL,
                           threads = getOption("causalmine.threads", 2L), ...) {
  check_dots_empty(...)
  n <- check_count(n, max = Inf)
  invisible(if (is.null(rule)) {
    plot_forest(x, n, main)
  } else {
    plot_balance(cohort_of_row(x, rule, threads), n, main)
  })
}

plot_forest <- function(rules, n, main) {
  if (measure_of(rules) != "odds_ratio") {
    abort("bad_argument", "The forest plot shows odds ratios. Give `rule` to see the balance.")
  }
  check_rule_columns(
    rules, c("lhs", "rhs", "crude_odds_ratio", "odds_ratio", "conf_low", "conf_high")
  )
  tested <- rules[!is.na(rules$odds_ratio), ]
  if (nrow(tested) == 0L) {
    plot_nothing("No rule to show", main)
    return(tested)
  }
  class <- match(tested$rhs, unique(tested$rhs))
  chosen <- utils::head(order(stats::ave(class, class, FUN = seq_along)), n)
  chosen <- chosen[order(class[chosen], chosen)]
  shown <- tested[chosen, ]
  # Each class has a line for its heading.
  y <- seq_along(chosen) + match(shown$rhs, unique(shown$rhs))
  labels <- character(max(y))
  labels[y] <- shown$lhs
  labels[-y] <- unique(shown$rhs)

  ratios <- unlist(unclass(shown)[c("crude_odds_ratio", "odds_ratio", "conf_low", "conf_high")])
  limits <- range(ratios[is.finite(log(ratios))], 0.8, 1.25)
  if (!all(is.finite(log(ratios)))) limits <- limits * c(1 / 2, 2)^c(0 %in% ratios, Inf %in% ratios)
  left_out <- if (nrow(tested) > n) paste0(" (", n, " of ", format_count(nrow(tested)), " rules)")
  old <- open_rows(
    labels, replace(rep(2L, max(y)), y, 1L), limits, "x", main, paste0("Odds ratio", left_out)
  )
  on.exit(graphics::par(old))
  graphics::abline(v = 1, col = "grey30")
  inside <- function(ratio) pmin(pmax(ratio, limits[1L]), limits[2L])
  graphics::segments(
    inside(shown$conf_low), y, inside(shown$conf_high), col = after_colour, lwd = 2
  )
  # An infinite estimate points off the scale.
  marks <- ifelse(is.finite(log(shown$odds_ratio)), 16L, 17L)
  draw_changes(
    inside(shown$crude_odds_ratio), inside(shown$odds_ratio), y, c("Crude", "Matched"), marks
  )
  shown
}

plot_balance <- function(cohort, n, main) {
  balance <- measure_balance(cohort)
  shown <- utils::head(balance[order(!endsWith(balance$variable, " score)"), -balance$before), ], n)
  if (is.null(main)) main <- paste("Balance for", cohort$rule$lhs)
  if (nrow(shown) == 0L) {
    plot_nothing("No other variable to balance", main)
    return(shown)
  }
  limits <- c(0, max(0.2, shown$before, shown$after, na.rm = TRUE))
  axis <- "Absolute standardised difference (controls in bold)"
  old <- open_rows(shown$variable, shown$control + 1L, limits, "", main, axis)
  on.exit(graphics::par(old))
  graphics::abline(v = c(0, 0.1), col = "grey30", lty = 1:2)
  draw_changes(shown$before, shown$after, seq_len(nrow(shown)), c("Before matching", "After"))
  shown
}

# Starts a plot with a line for each label, top down, and returns the parameters to restore.
open_rows <- function(labels, fonts, limits, log, main, axis) {
  graphics::plot.new()
  figure <- graphics::par("fin")
  line <- graphics::par("csi")
  vertical <- pmin(c(3.6, if (is.null(main)) 2 else 3.6) * line, figure[2L] / 4)
  spacing <- (figure[2L] - sum(vertical)) / length(labels)
  size <- max(0.3, min(0.9, spacing / line))
  room <- 0.5 * figure[1L]
  width <- function(text) graphics::strwidth(text, "inches", cex = size, font = 2L)
  size <- size * max(0.8, min(1, room / max(width(labels))))
  labels <- fit_labels(labels, room / width(labels), two_lines = spacing > 1.9 * size * line)
  old <- graphics::par(
    mai = c(vertical[1L], min(room, max(width(labels))) + line, vertical[2L], line)
  )
  graphics::plot.window(limits, c(length(labels) + 0.6, 0.4), log = log, yaxs = "i")
  graphics::abline(h = seq_along(labels), col = "grey93")
  ticks <- graphics::axTicks(1L)
  graphics::axis(1L, ticks, format_numbers(ticks), cex.axis = 0.9)
  graphics::mtext(
    labels, 2L, 0.4, at = seq_along(labels), las = 1L, font = fonts,
    cex = size * graphics::par("cex")
  )
  graphics::mtext(axis, 1L, 2.3, cex = 0.9 * graphics::par("cex"))
  if (!is.null(main)) {
    main <- fit_labels(
      main, 0.95 * figure[1L] / graphics::strwidth(main, "inches", font = 2L), FALSE
    )
    centre <- graphics::grconvertX(0.5, "nfc")
    graphics::mtext(main, 3L, 2, at = centre, font = 2L, cex = graphics::par("cex"))
  }
  old
}

# Shortens each label to the share of it that `fits`. The middle of each item goes, since its start
# names the column and its end the value.
fit_labels <- function(labels, fits, two_lines) {
  unlist(Map(function(label, fits) {
    if (fits >= 1) {
      return(label)
    }
    items <- strsplit(label, " & ", fixed = TRUE)[[1L]]
    broken <- two_lines && length(items) == 2L
    keep <- max(3, floor((fits * nchar(label) / (if (broken) 1 else length(items)) - 4) / 2))
    long <- nchar(items) > 2 * keep + 3
    items[long] <- paste0(
      substr(items, 1L, keep), "...", substring(items, nchar(items) - keep + 1L)
    )[long]
    paste(items, collapse = if (broken) " &\n" else " & ")
  }, labels, fits), use.names = FALSE)
}

draw_changes <- function(before, after, y, names, marks = 16L) {
  graphics::segments(before, y, after, col = before_colour, lty = 3L)
  graphics::points(before, y, pch = 1L, col = before_colour, lwd = 1.5)
  graphics::points(after, y, pch = marks, col = after_colour, cex = 1.3)
  graphics::legend(
    graphics::grconvertX(1, "npc"), graphics::grconvertY(1, "npc"), names,
    pch = c(1L, 16L), col = c(before_colour, after_colour), horiz = TRUE, bty = "n", cex = 0.9,
    xjust = 1, yjust = 0, xpd = NA
  )
}

plot_nothing <- function(text, main) {
  graphics::plot.new()
  graphics::title(main)
  graphics::text(0.5, 0.5, text, col = "grey30")
}
