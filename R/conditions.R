# Every condition has the class `causalmine_<kind>`, so that callers can catch it by kind.
# The pieces in `...` are pasted: the rule, the offender, then the remedy.

abort <- function(kind, ...) {
  stop(errorCondition(paste0(...), class = paste0("causalmine_", c(kind, "error"))))
}

warn <- function(kind, ...) {
  warning(warningCondition(paste0(...), class = paste0("causalmine_", c(kind, "warning"))))
}

inform <- function(kind, ...) {
  condition <- simpleMessage(paste0(..., "\n"))
  class(condition) <- c(paste0("causalmine_", c(kind, "message")), "message", "condition")
  message(condition)
}

# "`a`, `b` and 3 more"
quote_names <- function(names, most = 5L, quote = "`") {
  shown <- paste0(quote, utils::head(names, most), quote)
  if (length(names) > most) {
    shown <- c(shown, paste(length(names) - most, "more"))
  }
  last <- length(shown)
  if (last < 2L) shown else paste(paste(shown[-last], collapse = ", "), "and", shown[last])
}
