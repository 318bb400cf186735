# The forest plot of rules and of effects.
#
# A forest has the `axis` title, whether its measure `is_ratio`, and `rows`: a data frame with a
# line for each `label`, its `estimate`, `low` and `high`, and maybe a `crude` estimate. A heading
# has no estimate, and a reference level has one but no interval.

check_forest_options <- function(labels, limits, is_ratio) {
  if (!is.null(labels) && !all(is.character(labels), !is.null(names(labels)), !anyNA(labels))) {
    reject_argument("labels", "a named character vector, as in `c(\"old\" = \"new\")`", labels)
  }
  least <- if (is_ratio) 0 else -Inf
  is_range <- is.numeric(limits) && length(limits) == 2L &&
    isTRUE(all(diff(c(least, limits, Inf)) > 0))
  if (!is.null(limits) && !is_range) {
    reject_argument("limits", "two increasing numbers, above 0 for a ratio", limits)
  }
}

# Tukey's outer fences keep one huge value from squeezing the rest.
forest_limits <- function(rows, is_ratio) {
  values <- unlist(rows[intersect(c("estimate", "low", "high", "crude"), names(rows))])
  values <- if (is_ratio) log(values) else values
  values <- c(values[is.finite(values)], 0, if (is_ratio) log(c(0.8, 1.25)))
  quartiles <- stats::quantile(values, c(0.25, 0.75), names = FALSE)
  reach <- 3 * max(diff(quartiles), if (is_ratio) log(2))
  limits <- range(0, values[values >= quartiles[1L] - reach & values <= quartiles[2L] + reach])
  if (is_ratio) exp(limits) else limits
}

# Adds the `limits` and each row's `text`, and moves values onto the scale.
arrange_forest <- function(forest, labels, limits) {
  check_forest_options(labels, limits, forest$is_ratio)
  rows <- forest$rows
  renamed <- rows$label %in% names(labels)
  rows$label[renamed] <- labels[rows$label[renamed]]
  rows$text <- if (forest$is_ratio) {
    do.call(sprintf, c("%s (%s, %s)", lapply(rows[c("estimate", "low", "high")], format_ratio)))
  } else {
    format_estimates(rows$estimate, rows$low, rows$high)
  }
  rows$text[is.na(rows$low)] <- ifelse(is.na(rows$estimate), "", "reference")[is.na(rows$low)]
  if (is.null(limits)) limits <- forest_limits(rows, forest$is_ratio)
  rows$is_cut <- cbind(rows$low < limits[1L], rows$high > limits[2L]) & !is.na(rows$low)
  rows$is_off <- rows$estimate < limits[1L] | rows$estimate > limits[2L]
  values <- intersect(c("estimate", "low", "high", "crude"), names(rows))
  rows[values] <- lapply(rows[values], function(x) pmin(pmax(x, limits[1L]), limits[2L]))
  rows$y <- seq_len(nrow(rows))
  c(forest[c("axis", "is_ratio")], list(rows = rows, limits = limits))
}

draw_forest <- function(forest, labels, limits, main) {
  forest <- arrange_forest(forest, labels, limits)
  rows <- forest$rows
  old <- open_rows(
    rows$label, 1L + is.na(rows$estimate), forest$limits, if (forest$is_ratio) "x" else "", main,
    forest$axis, rows$text
  )
  on.exit(graphics::par(old))
  blue <- plot_colours[["blue"]]
  graphics::abline(v = as.double(forest$is_ratio), col = "grey30")
  graphics::segments(rows$low, rows$y, rows$high, col = blue, lwd = 2)
  for (side in 1:2) {
    y <- rows$y[rows$is_cut[, side]]
    graphics::points(rep(forest$limits[side], length(y)), y, pch = c("<", ">")[side], col = blue)
  }
  marks <- ifelse(rows$is_off, NA_integer_, 16L)
  if (is.null(rows$crude)) {
    graphics::points(rows$estimate, rows$y, pch = marks, col = blue)
  } else {
    draw_changes(rows$crude, rows$estimate, rows$y, c("Crude", "Adjusted"), marks)
  }
}

ggplot_forest <- function(forest, labels, limits, main) {
  forest <- arrange_forest(forest, labels, limits)
  rows <- forest$rows
  layer <- function(geom, colour, ...) {
    ggplot2::annotate(geom, ..., y = rows$y, colour = plot_colours[[colour]], na.rm = TRUE)
  }
  scale_x <- if (forest$is_ratio) ggplot2::scale_x_log10 else ggplot2::scale_x_continuous
  ggplot2::ggplot() +
    ggplot2::geom_vline(xintercept = as.double(forest$is_ratio), colour = "grey30") +
    layer("segment", "blue", x = rows$low, xend = rows$high, yend = rows$y) +
    list(if (!is.null(rows$crude)) layer("point", "vermillion", x = rows$crude, shape = 1L)) +
    layer("point", "blue", x = ifelse(rows$is_off, NA_real_, rows$estimate)) +
    scale_x(forest$axis) +
    ggplot2::scale_y_reverse(
      NULL,
      breaks = rows$y, labels = rows$label, minor_breaks = NULL,
      sec.axis = ggplot2::dup_axis(labels = rows$text)
    ) +
    ggplot2::coord_cartesian(forest$limits) +
    ggplot2::labs(title = main, caption = if (!is.null(rows$crude)) "Open circles are crude.") +
    ggplot2::theme_minimal()
}
