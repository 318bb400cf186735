# A formula's computed terms, rewritten so that an engine gives them R's meaning.

# The `expression` for the engine, a function to `restore` its values to what R would have computed,
# and whether those are `categorical`. `inputs` holds the first rows of the columns.
plan_term <- function(term, inputs, environment) {
  # SQL has no factors, so the engine groups by the argument and R makes the factor.
  if (is_call_to(term, c("factor", "as.factor", "ordered", "as.ordered")) && length(term) > 1L) {
    inner <- plan_term(term[[2L]], inputs, environment)
    restore <- function(x) eval(replace(term, 2L, list(inner$restore(x))), environment)
    return(utils::modifyList(inner, list(restore = restore, categorical = TRUE)))
  }
  plan <- list(term = term, expression = term, restore = identity, categorical = FALSE)
  if (is.name(term)) {
    return(plan)
  }
  plan$expression <- with_r_semantics(term, inputs, environment)
  # SQLite has no logicals, and computes dates as numbers.
  in_r <- evaluate_quietly(term, inputs, environment)
  plan$categorical <- is.logical(in_r)
  if (is.logical(in_r)) plan$restore <- as_flags
  if (inherits(in_r, "Date")) plan$restore <- function(x) if (is.numeric(x)) .Date(x) else x
  plan
}

is_plain_double <- function(x) is.double(x) && !is.object(x)

as_flags <- function(x) as.double(x) != 0

# NULL for a term that only SQL can evaluate.
evaluate_quietly <- function(term, inputs, environment) {
  tryCatch(suppressWarnings(eval(term, inputs, environment)), error = function(error) NULL)
}

with_r_semantics <- function(term, inputs, environment) {
  if (is.name(term) && is_plain_double(inputs[[as_utf8(as.character(term))]])) {
    return(without_nan(term))
  }
  if (!is.call(term) || is_call_to(term, c("$", "[", "[[", "::"))) {
    return(term)
  }
  is_alike <- means_the_same(term, inputs, environment)
  term[-1L] <- lapply(term[-1L], with_r_semantics, inputs, environment)
  if (is_alike) {
    return(term)
  }
  arguments <- lapply(as.list(term)[-1L], function(x) if (is.call(x)) call("(", x) else x)
  if (is_call_to(term, "%in%")) arguments <- list(term)
  call("(", do.call(r_meanings[[as.character(term[[1L]])]], arguments, quote = TRUE))
}

# Text and logicals are cast alike everywhere.
means_the_same <- function(term, inputs, environment) {
  if (is_call_to(term, "as.integer")) {
    return(!is.double(evaluate_quietly(term[[2L]], inputs, environment)))
  }
  !is_call_to(term, names(r_meanings))
}

# Engines divide whole numbers without a remainder, give a remainder the sign of the dividend, round
# halves away from zero, round when they cast, and give NULL where %in% gives FALSE.
r_meanings <- list(
  I = function(x) x,
  `%in%` = function(test) bquote(coalesce(.(test), FALSE)),
  `*` = function(x, y) bquote(.(as_double_call(x)) * .(y)),
  `/` = function(x, y) bquote(.(as_double_call(x)) / .(y)),
  `%/%` = function(x, y) bquote(floor(.(as_double_call(x)) / .(y))),
  `%%` = function(x, y) bquote(.(x) - .(y) * floor(.(as_double_call(x)) / .(y))),
  trunc = function(x, ...) toward_zero(x),
  as.integer = function(x) bquote(as.integer(.(toward_zero(x)))),
  # R takes the nearer of the two candidates, and the even one if they are equally near.
  round = function(x, digits = 0L) {
    scale <- bquote((.(as_double_call(bquote(10^.(digits))))))
    steps <- bquote(floor(.(x) * .(scale)))
    down <- bquote(.(steps) / .(scale))
    up <- bquote(ceiling(.(x) * .(scale)) / .(scale))
    lean <- bquote(((.(up) - .(x)) - (.(x) - .(down))))
    is_even <- bquote(2L * floor(.(steps) / 2) == .(steps))
    bquote(ifelse(.(lean) > 0L | (.(lean) == 0L & .(is_even)), .(down), .(up)))
  }
)

toward_zero <- function(x) bquote(ifelse(.(x) < 0L, ceiling(.(x)), floor(.(x))))

# Words for a row in which the engine's `values` of a term are not R's on the columns `first`.
other_meaning <- function(plan, first, values, environment) {
  in_r <- evaluate_quietly(plan$term, first, environment)
  if (length(in_r) != length(values) || !is.atomic(in_r)) {
    return(NULL)
  }
  differs <- if (is_on_scale(in_r) || is.logical(in_r)) {
    # To single precision, which is all that some columns have.
    ours <- as.double(in_r)
    theirs <- suppressWarnings(as.double(values))
    scale <- if (is.object(in_r)) 1 else stats::median(abs(ours[is.finite(ours)]))
    ours != theirs & !abs(ours - theirs) < 1e-5 * (scale + abs(ours) * !is.object(in_r))
  } else {
    as.character(in_r) != as.character(values)
  }
  row <- which(differs | xor(is.na(in_r), is.na(values)))[1L]
  if (!is.na(row)) {
    paste("it gives", format(values[row]), "in a row where R gives", format(in_r[row]))
  }
}
