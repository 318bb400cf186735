# The distinct patterns of a lazy table, with their counts.

most_pattern_cells <- 5e7

# `bins` is from bin_in_database(), by label. Returns a study's `data` and `weights`.
fetch_patterns <- function(source, labels, cohort, bins) {
  query <- pattern_query(source, labels, cohort, bins)
  reject_many_patterns(source, query, length(labels))
  fetched <- fetch(source, query)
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

reject_many_patterns <- function(source, query, columns) {
  option <- "causalmine.max_patterns"
  most <- check_count(getOption(option, most_pattern_cells %/% columns), max = Inf, name = option)
  count <- as.double(fetch(source, "SELECT COUNT(*) * 1e0 FROM (", query, ") patterns")[[1L]])
  if (count > most) {
    abort(
      "limit", "The table has ", format_numbers(count), " distinct patterns, and at most ", most,
      " are fetched. Name fewer columns in the formula, leave out identifiers, round numeric ",
      "columns with mutate(), or raise options(", option, " = ) if R has the memory."
    )
  }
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
