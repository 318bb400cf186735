#' Print and summarise a copula fit
#'
#' `print()` shows how each column was read and whether the chains converged. `summary()` says what
#' was done and assumed, in sentences that can go into a methods section.
#'
#' @param x,object A result of [copula_fit()].
#' @param n A whole number or `Inf`, the most columns to list.
#' @param ... Ignored.
#' @return `print()` returns `x` invisibly. `summary()` returns a list that prints as text, with the
#'   paragraphs `data`, `method` and `assumptions`, and the data frame `variables`.
#' @examples
#' set.seed(1)
#' fit <- copula_fit(airquality[1:5])
#' summary(fit)
#' @export
summary.copula_fit <- function(object, ...) {
  fit <- check_fit(object)
  paragraphs <- list(
    data = describe_variables(fit$variables, fit$n), method = describe_fit(fit),
    assumptions = copula_assumptions(fit)
  )
  structure(
    c(lapply(paragraphs, paste, collapse = " "), list(variables = fit$variables)),
    class = "summary.copula_fit"
  )
}

#' @export
print.summary.copula_fit <- function(x, ...) {
  write_sections("Gaussian copula", x[c("data", "method", "assumptions")])
  invisible(x)
}

#' @rdname summary.copula_fit
#' @export
print.copula_fit <- function(x, n = 50, ...) {
  n <- check_count(n, min = 0L, max = Inf)
  variables <- check_fit(x)$variables
  write_paragraph(
    "Gaussian copula: ", count_of(nrow(variables), "variable"), ", ", count_of(x$n, "row"),
    " (effective: ", format(round(x$n_eff)), ")"
  )
  shown <- utils::head(variables, n)
  read_as <- ifelse(is.na(shown$left_out), shown$read_as, paste("left out:", shown$left_out))
  table <- list(
    c("column", shown$name), c("read as", read_as), c("levels", shown$levels),
    c("missing", x$n - shown$observed),
    c("acts by", replace(shown$acts_by, shown$read_as %in% c("continuous", "tied"), NA))
  )
  cells <- lapply(table, function(column) format(replace(column, is.na(column), "")))
  write_some(trimws(do.call(paste, c(cells, sep = "  "))), nrow(variables) + 1L, "$variables")
  write_paragraph(describe_run(x))
  invisible(x)
}

describe_run <- function(fit) {
  kept <- count_of(dim(fit$draws)[3L], "draw")
  if (fit$exact) {
    return(paste0("The ", kept, " are independent, since no value is latent."))
  }
  paste0(
    count_of(fit$chains, "chain"), " ran ", count_of(fit$sweeps, "sweep"), " each after ",
    fit$warmup, " of warm-up, and kept ", kept, " in all. ",
    if (fit$converged) "They converged" else "They did not converge",
    if (!all(is.na(fit$rhat))) {
      sprintf(
        ": the largest split R-hat was %.3f, and the fewest effective draws %.0f",
        max(fit$rhat, na.rm = TRUE), min(fit$effective_draws, na.rm = TRUE)
      )
    }, "."
  )
}

describe_fit <- function(fit) {
  variables <- fit$variables
  by_category <- variables$name[variables$acts_by %in% "category"]
  c(
    paste(
      "A Gaussian copula was fitted by sampling from its posterior under the extended rank",
      "likelihood (Hoff 2007), with an inverse Wishart prior."
    ),
    if (any(variables$observed < fit$n & is.na(variables$left_out))) {
      "Missing values were imputed within the sampler, and no row with a value was dropped."
    },
    describe_run(fit),
    if (length(by_category) > 0L) {
      paste0(
        "The observed category, and not a latent scale, was taken as the cause for ",
        quote_names(by_category, 20L), "."
      )
    }
  )
}

copula_assumptions <- function(fit) {
  variables <- fit$variables
  c(
    paste(
      "The rows are independent. Each ordered variable is a monotone function of a latent normal",
      "one, and effects add up on that scale, without interactions."
    ),
    if (any(variables$observed < fit$n & is.na(variables$left_out))) "Values are missing at random."
  )
}
