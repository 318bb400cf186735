# The distinct patterns of a lazy table, with their counts.

most_pattern_cells <- 5e7

# `bins` is from bin_in_database(), by label. Returns a study's `data` and `weights`.
fetch_patterns <- function(source, labels, cohort, bins) {
  fetched <- fetch_if_few(source, pattern_query(source, labels, cohort, bins), length(labels))
  fetched <- fetched[!fetched[[cohort$alias]] %in% cohort$blank, , drop = FALSE]
  weights <- read_weights(as.double(fetched$n), nrow(fetched))
  vectors <- lapply(labels, function(label) {
    values <- fetched[[source$alias[[label]]]]
    if (!label %in% names(bins)) {
      return(source$restore[[label]](values))
    }
    bin_values(as.integer(values), weights, bins[[label]], source$sample[[label]], label)
  })
  list(data = new_frame(vectors, labels, nrow(fetched)), weights = weights)
}

pattern_query <- function(source, labels, cohort, bins) {
  aliases <- source$alias[labels]
  values <- levels <- aliases
  for (label in names(bins)) {
    alias <- aliases[[label]]
    edges <- bins[[label]]$edges
    values[[label]] <- sql_number(source, label)
    levels[[label]] <- paste(
      "CASE WHEN", alias, "IS NOT NULL THEN", sql_choice(alias, edges, seq_len(length(edges) + 1L)),
      "END"
    )
  }
  select <- function(expressions) paste("SELECT", toString(paste(expressions, "AS", aliases)))
  paste0(
    "SELECT ", toString(aliases), ", SUM(w) AS n FROM (", select(levels), ", w FROM (",
    select(values), ", ", cohort$weight, " AS w FROM ", source$from, " ", cohort$where,
    ") numbers) binned GROUP BY ", toString(aliases)
  )
}

# One query both counts and fetches: it returns every pattern, or none if there are too many.
fetch_if_few <- function(source, query, columns) {
  option <- "causalmine.max_patterns"
  most <- check_count(getOption(option, most_pattern_cells %/% columns), max = 2e9, name = option)
  fetched <- fetch(
    source, "SELECT * FROM (SELECT patterns.*, COUNT(*) OVER () * 1e0 AS total FROM (", query,
    sprintf(" LIMIT %d) patterns) counted WHERE total <= %d", most + 1L, most)
  )
  if (nrow(fetched) == 0L) {
    abort(
      "limit", "The table has more than ", count_of(most, "distinct pattern"), ", so none was ",
      "fetched. Name fewer columns in the formula, leave out identifiers, round numeric columns ",
      "with mutate(), or raise options(", option, " = ) if R has the memory."
    )
  }
  fetched
}

# Each level's least value, as a date or time if the column is one.
bin_values <- function(levels, weights, bins, sample, label) {
  if (is.null(bins)) {
    return(rep(NA_real_, length(levels)))
  }
  observed <- !is.na(levels)
  if (any(sum_by(levels[observed], length(bins$count), weights[observed]) != bins$count)) {
    reject_unsteady(label)
  }
  values <- bins$binning$lowest[levels]
  if (number_source(sample) != "number") attributes(values) <- attributes(sample)
  values
}
