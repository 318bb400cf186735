#' Test one rule of your own
#'
#' Builds the cohort of one rule, frequent or not, with the data, method and controls of a search.
#'
#' The verdict rests on this one test at the search's `alpha`. It is not adjusted for other tests,
#' and a combination is not compared with its parts.
#'
#' @inheritParams car_candidates
#' @param exposure A named vector or list with one value for each column, such as
#'   `c(education = "Masters", sex = "Male")`. For a binned column, give a bin's label, such as
#'   `"[30,35)"`, or any number in it.
#' @param outcome One class of the outcome. With two classes the default is the second, as in
#'   [glm()].
#' @param reference `NULL` to compare with everyone else, or other values of the same columns, to
#'   compare with those rows alone.
#' @return A data frame of one row, like that of [car_candidates()], with a column `reference`.
#'   [car_controls()], [car_matches()] and [plot.car_rules()] work on it.
#' @examples
#' rules <- car(Survived ~ ., Titanic)
#' car_test(rules, c(Class = "2nd"), "Yes")
#' car_test(rules, c(Class = "2nd"), "Yes", reference = "3rd")
#' @export
car_test <- function(rules, exposure, outcome = NULL, reference = NULL,
                     threads = getOption("causalmine.threads", 2L)) {
  search <- search_of(rules)
  coded <- recode_study(search, threads)
  causes <- setdiff(names(coded$variables)[coded$exposure], search$about$copies)
  question <- list(
    items = find_items(exposure, coded$variables, causes, "exposure"),
    outcome = find_class(outcome, coded$classes), reference = no_items
  )
  if (!is.null(reference)) {
    if (is_values(reference) && is.null(names(reference)) &&
      length(reference) == length(exposure)) {
      names(reference) <- names(exposure)
    }
    question$reference <- find_items(reference, coded$variables, causes, "reference")
    if (!identical(question$reference$variable, question$items$variable) ||
      identical(question$reference, question$items)) {
      abort("bad_argument", "`reference` must give other values for the variables of `exposure`.")
    }
  }
  cohort <- build_cohort(search, coded, question, threads)
  tested <- new_rules(cohort$report, coded, search, verdicts = TRUE)
  against <- paste(label_items(question$reference, coded$variables), collapse = " & ")
  tested$reference <- if (is.null(reference)) "everyone else" else against
  attr(tested, "search")$index$reference <- question$reference
  attr(tested, "search")$index$run <- NA_integer_
  tested
}

is_values <- function(x) {
  is_single <- function(one) is.atomic(one) && length(one) == 1L
  (is.atomic(x) || is.list(x)) && all(vapply(x, is_single, NA))
}

find_items <- function(given, variables, causes, argument) {
  named <- length(given) > 0L && !is.null(names(given)) && !anyDuplicated(names(given))
  if (!named || !is_values(given)) {
    reject_argument(argument, "values named by their columns, as in `c(sex = \"Male\")`", given)
  }
  names <- as_utf8(names(given))
  if (!all(names %in% causes)) {
    abort(
      "bad_argument", "`", argument, "` names ", quote_names(setdiff(names, causes)),
      ", which the search did not take as a possible cause. Check the formula and `tiers`."
    )
  }
  variable <- match(names, names(variables))
  value <- unlist(Map(find_value, variables[variable], as.list(given), names), use.names = FALSE)
  list(variable = sort(variable), value = value[order(variable)])
}

# A number, or a date, stands for the bin that holds it.
find_value <- function(variable, value, name) {
  values <- values_of(variable)
  found <- match(as_utf8(as.character(value)), values)
  if (is.na(found) && variable$numeric && is.numeric(unclass(value)) &&
    length(variable$lowest) > length(values)) {
    found <- max(1L, findInterval(as.double(value), variable$from))
  }
  if (is.na(found)) {
    abort(
      "bad_argument", "`", name, "` has no value \"", as.character(value), "\". Its values are ",
      quote_names(values, 20L, "\""), "."
    )
  }
  found
}

# As in glm(), the second of two classes is the event.
find_class <- function(outcome, classes) {
  if (is.null(outcome) && length(classes) == 2L) {
    return(2L)
  }
  found <- if (
    is.atomic(outcome) && length(outcome) == 1L
  ) match(as_utf8(as.character(outcome)), classes)
  if (is.null(found) || is.na(found)) {
    reject_argument("outcome", paste("one of the classes", quote_values(classes)), outcome)
  }
  found
}
