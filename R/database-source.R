# A lazy table as a subquery with plain column names. dbplyr quotes the user's names and translates
# the formula's terms here; all other SQL holds only these aliases and numbers.

# Returns the `connection`, the subquery `from`, and by term label its `alias`, a `sample` value as
# the driver returns it, and a function to `restore` fetched values to what R would have computed.
database_source <- function(data, terms, weight, environment) {
  terms <- c(terms, if (!is.null(weight)) list("(weights)" = weight))
  prefix <- "term"
  while (any(startsWith(fold_case(colnames(data)), prefix))) prefix <- paste0(prefix, "x")
  alias <- stats::setNames(paste0(prefix, seq_along(terms)), names(terms))

  inputs <- first_rows(data, terms[!vapply(terms, is.name, NA)])
  plans <- lapply(terms, plan_term, inputs, environment)
  expressions <- stats::setNames(lapply(plans, `[[`, "expression"), alias)
  query <- in_database(dbplyr::sql_render(
    eval(as.call(c(dplyr::transmute, list(dplyr::ungroup(data)), expressions)), environment)
  ))
  source <- list(
    connection = dbplyr::remote_con(data), from = paste0("(", query, ") terms"), alias = alias,
    restore = lapply(plans, `[[`, "restore"), categorical = vapply(plans, `[[`, NA, "categorical")
  )
  source$sample <- sample_terms(source)
  source
}

in_database <- function(call) {
  tryCatch(call, error = function(error) {
    abort(
      "database", "The database could not run the query. Check that the table can be read, and ",
      "that dbplyr can translate the formula's terms. It said: ", conditionMessage(error)
    )
  })
}

fetch <- function(source, ...) {
  in_database({
    rows <- DBI::dbGetQuery(source$connection, paste0(...))
    # RPostgreSQL prints its error and returns NULL.
    if (is.null(rows)) stop("see above.") else rows
  })
}

# Of the columns that `terms` use, to learn their types.
first_rows <- function(data, terms) {
  used <- intersect(as_utf8(as.character(unlist(lapply(terms, all.vars)))), colnames(data))
  if (length(used) == 0L) {
    return(list())
  }
  columns <- dplyr::select(dplyr::ungroup(data), dplyr::all_of(used))
  as.list(in_database(dplyr::collect(utils::head(columns, 100L))))
}

plan_term <- function(term, inputs, environment) {
  # SQL has no factors, so the engine groups by the argument and R makes the factor.
  if (is_call_to(term, c("factor", "as.factor", "ordered", "as.ordered")) && length(term) > 1L) {
    inner <- plan_term(term[[2L]], inputs, environment)
    restore <- function(x) eval(replace(term, 2L, list(inner$restore(x))), environment)
    return(list(expression = inner$expression, restore = restore, categorical = TRUE))
  }
  if (is.name(term)) {
    return(list(expression = term, restore = identity, categorical = FALSE))
  }
  # SQLite has no logicals. A term that only SQL can evaluate is left as it comes.
  in_r <- tryCatch(suppressWarnings(eval(term, inputs, environment)), error = function(error) NULL)
  list(
    expression = with_r_semantics(term, names(Filter(is.numeric, inputs))),
    restore = if (is.logical(in_r)) as.logical else identity, categorical = is.logical(in_r)
  )
}

# Engines divide whole numbers without a remainder, rank NaN above all numbers, and give NULL where
# %in% gives FALSE.
with_r_semantics <- function(term, numeric) {
  if (is.name(term) && as_utf8(as.character(term)) %in% numeric) {
    return(bquote(ifelse(.(term) > 0 & .(term) * -1 > 0, NA, .(term) * 1)))
  }
  if (!is.call(term) || is_call_to(term, c("$", "[", "[[", "::"))) {
    return(term)
  }
  term[-1L] <- lapply(term[-1L], with_r_semantics, numeric)
  if (is_call_to(term, "I")) {
    term[[1L]] <- as.name("(")
  }
  if (is_call_to(term, "%in%")) bquote(coalesce(.(term), FALSE)) else term
}

# SQLite gives a computed column a type only once it sees a value.
sample_terms <- function(source) {
  first <- fetch(source, "SELECT * FROM ", source$from, " LIMIT 100")
  lapply(source$alias, function(alias) {
    values <- first[[alias]]
    if (is.logical(values) && all(is.na(values))) {
      query <- paste("SELECT", alias, "FROM", source$from, "WHERE", alias, "IS NOT NULL LIMIT 1")
      values <- fetch(source, query)[[1L]]
    }
    values[1L]
  })
}

# The term as a double in the units that R counts it in, and NULL where it is NaN.
sql_number <- function(source, label) {
  alias <- source$alias[[label]]
  kind <- number_source(source$sample[[label]])
  if (kind == "number" || inherits(source$connection, "SQLiteConnection")) {
    return(sprintf("CASE WHEN %1$s > 0 AND %1$s * -1e0 > 0 THEN NULL ELSE %1$s * 1e0 END", alias))
  }
  form <- if (inherits(source$connection, "spark_connection")) {
    if (kind == "date") "UNIX_DATE(%s) * 1e0" else "UNIX_MICROS(%s) / 1e6"
  } else {
    if (kind == "date") "EXTRACT(EPOCH FROM %s) / 864e2" else "EXTRACT(EPOCH FROM %s) * 1e0"
  }
  sprintf(form, alias)
}

# With an exponent, every engine reads a double and not a decimal.
sql_double <- function(x) sprintf("%.17e", x)

# Picks `leaves[i]` where `edges[i - 1] <= x < edges[i]`, by bisection.
sql_choice <- function(x, edges, leaves) {
  if (length(leaves) == 1L) {
    return(leaves)
  }
  half <- length(leaves) %/% 2L
  below <- seq_len(half)
  paste(
    "CASE WHEN", x, "<", sql_double(edges[half]),
    "THEN", sql_choice(x, edges[below[-half]], leaves[below]),
    "ELSE", sql_choice(x, edges[-below], leaves[-below]), "END"
  )
}
