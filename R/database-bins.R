# The bins that a numeric column would get if it were collected, without collecting it.
#
# A histogram holds the `least` and `greatest` value and the `count` of each bucket. Bins are chosen
# as if each bucket were its least value. The engine then splits the buckets that the choice looked
# at, until each of those is one value, so the choice is the one that all the values would give.

buckets_per_query <- 65536

# Returns the `binning`, the `edges` between its levels and each level's `count`, or NULL if the
# column has no value. `cohort` is from read_database_outcome().
bin_in_database <- function(source, label, cohort, plan, threads) {
  count_by <- function(bucket) fetch_histogram(source, label, cohort, bucket)
  histogram <- count_by(sql_choice("x", c(-largest_edge, 0, largest_edge), 1:4))
  if (nrow(histogram) == 0L) {
    return(NULL)
  }
  repeat {
    column <- stats::setNames(list(list(values = histogram$least)), label)
    binning <- bin_columns(column, histogram$count, plan$breaks, plan$bins, threads)[[1L]]
    seen <- match(c(binning$probes, binning$lowest), histogram$least)
    open <- seq_len(nrow(histogram)) %in% c(seen, seen - 1L, nrow(histogram)) &
      histogram$least < histogram$greatest
    if (!any(open)) break
    histogram <- split_buckets(histogram, open, count_by, label)
  }
  first <- match(binning$lowest, histogram$least)
  level <- findInterval(histogram$least, binning$lowest)
  list(
    binning = binning, edges = edges_below(histogram, first[-1L]),
    count = sum_by(level, length(first), histogram$count)
  )
}

# Engines disagree on how to write infinity.
largest_edge <- 1.7e308

# Midway between two buckets, so that an engine's rounding of the literal does not matter.
edges_below <- function(histogram, buckets) {
  below <- histogram$greatest[buckets - 1L]
  above <- histogram$least[buckets]
  middle <- below / 2 + above / 2
  middle[is.nan(middle)] <- 0
  pmax(-largest_edge, pmin(largest_edge, ifelse(middle > below | below == -Inf, middle, above)))
}

split_buckets <- function(histogram, open, count_by, label) {
  parts <- max(16, buckets_per_query %/% sum(open))
  # Each open bucket is a stretch, and so is each run of the others.
  starts <- which(open | c(TRUE, open[-length(open)]))
  least <- sql_double(histogram$least[starts])
  greatest <- sql_double(histogram$greatest[starts])
  leaves <- sprintf(
    "%.0f + CASE WHEN x < %s THEN 0 WHEN x > %s THEN 1 ELSE (x - (%s)) / %s END * %.0f",
    seq_along(starts) * (parts + 2), least, greatest, least,
    sql_double(histogram$greatest[starts] - histogram$least[starts]), parts
  )
  leaves[!open[starts]] <- "NULL"
  bucket <- sql_choice("x", edges_below(histogram, starts[-1L]), leaves)
  finer <- count_by(paste0("ROUND(", bucket, ")"))
  if (nrow(finer) <= sum(open) || sum(finer$count) != sum(histogram$count[open])) {
    reject_unsteady(label)
  }
  histogram <- rbind(histogram[!open, ], finer)
  histogram[order(histogram$least), ]
}

# Over the rows whose outcome is observed and whose `bucket`, an expression in x, is not NULL.
fetch_histogram <- function(source, label, cohort, bucket) {
  numbers <- paste(
    "SELECT", sql_number(source, label), "AS x,", cohort$alias, "AS y,", cohort$weight, "AS w",
    "FROM", source$from, cohort$where
  )
  # R decides which outcomes are blank, so that no value is written into SQL.
  by <- if (length(cohort$blank) > 0L) "b, y" else "b"
  cells <- fetch(
    source, "SELECT ", by, ", MIN(x) AS lo, MAX(x) AS hi, SUM(w) AS n FROM (SELECT ", bucket,
    " AS b, x, y, w FROM (", numbers, ") numbers WHERE x IS NOT NULL) buckets GROUP BY ", by
  )
  cells <- cells[!is.na(cells$b), ]
  if (length(cohort$blank) > 0L) cells <- cells[!cells$y %in% cohort$blank, ]
  rising <- cells[order(cells$b, cells$lo), ]
  falling <- cells[order(cells$b, -cells$hi), ]
  first <- !duplicated(rising$b)
  data.frame(
    least = as.double(rising$lo[first]), greatest = as.double(falling$hi[first]),
    count = sum_by(cumsum(first), sum(first), as.double(rising$n))
  )
}

reject_unsteady <- function(label) {
  abort(
    "database", "Two queries disagreed on `", label, "`. The table must not change or be drawn at ",
    "random while car() reads it; store it first with dplyr::compute()."
  )
}
