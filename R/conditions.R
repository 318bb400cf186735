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
