#' Plot a copula fit
#'
#' `"correlations"` shows the posterior means below the diagonal and their standard deviations above
#' it. Columns without a latent correlation are left out. `"traces"` shows the draws of a few
#' correlations, a colour per chain: converged chains overlap and have no trend.
#'
#' @param x A result of [copula_fit()].
#' @param type `"correlations"` or `"traces"`.
#' @param variables `NULL` for all columns, or the names of those to show, in order. Traces show
#'   the six pairs among them that have the fewest effective draws.
#' @param main `NULL` or a string, the title.
#' @param ... Must be empty.
#' @return `x`, invisibly.
#' @examples
#' set.seed(1)
#' fit <- copula_fit(airquality[1:5])
#' plot(fit)
#' plot(fit, "traces", variables = c("Ozone", "Solar.R", "Month"))
#' @export
plot.copula_fit <- function(x, type = c("correlations", "traces"), variables = NULL, main = NULL,
                            ...) {
  check_dots_empty(...)
  type <- check_choice(type, c("correlations", "traces"))
  pairs <- fit_pairs(check_fit(x))
  shown <- seq_len(ncol(x$cor))
  if (!is.null(variables)) {
    shown <- match_columns(variables, colnames(x$cor), "variables")
  }
  pairs <- pairs[pairs[, 1L] %in% shown & pairs[, 2L] %in% shown, , drop = FALSE]
  if (nrow(pairs) == 0L) {
    graphics::plot.new()
    graphics::text(0.5, 0.5, "No pair of these columns has a latent correlation", font = 3L)
    graphics::title(main)
  } else if (type == "traces") {
    draw_traces(x, pairs, main)
  } else {
    draw_correlations(x, intersect(shown, pairs), main)
  }
  invisible(x)
}

draw_traces <- function(fit, pairs, main) {
  slowest <- utils::head(order(fit$effective_draws[pairs]), 6L)
  old <- graphics::par(c("mfrow", "cex", "mar", "oma", "mgp"))
  on.exit(graphics::par(old))
  graphics::par(
    mfrow = grDevices::n2mfrow(length(slowest)), mar = c(3, 3.2, 4, 0.6), mgp = c(1.8, 0.6, 0),
    oma = c(0, 0, if (is.null(main)) 0 else 2, 0)
  )
  colours <- grDevices::palette.colors(9L, "Okabe-Ito", alpha = 0.75)[c(6L, 7L, 4L, 8L, 2L, 3L)]
  for (i in slowest) {
    pair <- pairs[i, , drop = FALSE]
    graphics::matplot(
      matrix(pair_draws(fit, pair), ncol = fit$chains),
      type = "l", lty = 1L, lwd = 0.7, col = colours, xlab = "Draw", ylab = "Correlation"
    )
    heading <- paste(colnames(fit$cor)[pair], collapse = " and\n")
    fits <- graphics::par("pin")[1L] / graphics::strwidth(heading, "inches", font = 2L)
    graphics::title(heading, line = 1.4, cex.main = min(1, fits))
    graphics::mtext(
      sprintf("R-hat %.2f, %.0f effective draws", fit$rhat[pair], fit$effective_draws[pair]),
      line = 0.2, cex = 0.85 * graphics::par("cex")
    )
  }
  graphics::title(main, outer = TRUE)
}

draw_correlations <- function(fit, shown, main) {
  count <- length(shown)
  names <- colnames(fit$cor)[shown]
  # image() puts [i, j] at x = i and y = j, and the y axis here runs downwards.
  below <- upper.tri(diag(count))
  means <- replace(fit$cor[shown, shown], !below, NA)
  spreads <- replace((1 - fit$cor^2)[shown, shown], !t(below), NA) /
    sqrt(fit$n_eff_pairs[shown, shown])
  scales <- list(
    list(
      values = means, range = c(-1, 1), title = "Mean", format = "%.2f", dark = abs(means) > 0.7,
      colours = colour_ramp(plot_colours[["vermillion"]], "white", plot_colours[["blue"]])
    ),
    list(
      values = spreads, range = range(pretty(c(0, spreads))), title = "SD", format = "\u00b1%.2f",
      dark = FALSE, colours = colour_ramp("white", "grey65")
    )
  )
  cell <- open_matrix_plot(names, main)
  on.exit(graphics::par(cell$old))
  for (i in seq_along(scales)) {
    draw_cells(scales[[i]], cell$inches)
    draw_colour_bar(scales[[i]], 0.5 + count * (c(0.14, 0.44) + (i - 1) / 2), count, cell$inches)
  }
  graphics::rect(0.5, 0.5, count + 0.5, count + 0.5, border = "grey60", xpd = NA)
  graphics::segments(0.5, 0.5, count + 0.5, count + 0.5, col = "grey60")
}

colour_ramp <- function(...) grDevices::colorRampPalette(c(...))(101L)

# Makes room for the names, and returns the size of a cell and the settings to restore.
open_matrix_plot <- function(names, main) {
  count <- length(names)
  old <- graphics::par(mar = rep(0, 4L))
  graphics::plot.new()
  line <- graphics::par("cin")[2L] * graphics::par("cex")
  edge <- c(right = 3.4, top = if (is.null(main)) 0.3 else 2.5) * line
  figure <- graphics::par("fin")
  room <- min(figure - edge) - 0.5 * line
  longest <- max(graphics::strwidth(names, "inches"))
  size <- min(0.85, 0.4 * room / longest, room / (0.9 * line * count + longest))
  side <- room - size * longest
  corner <- (figure - edge + room + 0.5 * line) / 2 - side
  graphics::par(mai = c(corner[2L], corner[1L], rev(figure - corner - side)))
  graphics::plot.window(0.5 + c(0, count), 0.5 + c(count, 0), xaxs = "i", yaxs = "i")
  gap <- 0.25 * line * count / side
  graphics::text(0.5 - gap, seq_len(count), names, adj = 1, cex = size, xpd = NA)
  graphics::text(seq_len(count), count + 0.5 + gap, names, adj = 1, srt = 90, cex = size, xpd = NA)
  graphics::title(main, line = 0.8)
  list(inches = side / count, old = old)
}

draw_cells <- function(scale, inches) {
  values <- scale$values
  at <- seq_len(nrow(values))
  raster <- nrow(values) > 100L && identical(grDevices::dev.capabilities()$rasterImage, "yes")
  graphics::image(
    at, at, values,
    zlim = scale$range, col = scale$colours, add = TRUE, useRaster = raster
  )
  size <- min(0.8, 0.9 * inches / graphics::strwidth("\u00b10.00", "inches"))
  if (size < 0.45) {
    return(invisible())
  }
  text <- replace(sprintf(scale$format, round(values, 2L) + 0), is.na(values), "")
  ink <- ifelse(scale$dark, "white", "black")
  graphics::text(row(values), col(values), text, cex = size, col = ink)
}

# `span` is the top and the bottom of the bar.
draw_colour_bar <- function(scale, span, count, inches) {
  left <- count + 0.5 + 0.12 / inches
  right <- left + 0.13 / inches
  steps <- seq(span[2L], span[1L], length.out = length(scale$colours))
  graphics::rect(left, steps, right, span[1L], col = scale$colours, border = NA, xpd = NA)
  graphics::rect(left, span[1L], right, span[2L], border = "grey60", xpd = NA)
  graphics::text(right, rev(span), format(scale$range), pos = 4L, offset = 0.2, cex = 0.7, xpd = NA)
  graphics::text(left, span[1L], scale$title, adj = c(0, -1.2), cex = 0.8, xpd = NA)
}
