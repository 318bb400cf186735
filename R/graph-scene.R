# A scene is a drawing in inches that base graphics or ggplot2 can render: a list of items, from the
# back to the front. Each has `points` and a `kind`, which is "line", "polygon" or "text".

scene_line <- function(points, colour, width, dash = "solid") {
  list(list(kind = "line", points = points, colour = colour, width = width, dash = dash))
}

scene_polygon <- function(points, fill, colour = NA, width = 0.8) {
  list(list(kind = "polygon", points = points, fill = fill, colour = colour, width = width))
}

scene_box <- function(box, ...) {
  corners <- cbind(box[1L] + c(-1, 1, 1, -1) * box[3L] / 2, box[2L] + c(-1, -1, 1, 1) * box[4L] / 2)
  scene_polygon(corners, ...)
}

# `line` is the height of a line of this text. `adjust` is 0 to start at the points.
scene_text <- function(points, text, line, colour = "black", adjust = 0.5) {
  points <- matrix(points, ncol = 2L)
  item <- list(text = text, line = line, colour = colour, adjust = adjust)
  if (length(text) > 0L) list(c(list(kind = "text", points = points), item))
}

join_scenes <- function(...) unlist(Map(...), recursive = FALSE, use.names = FALSE)

as_cex <- function(line) line / (graphics::par("cin")[2L] * graphics::par("cex"))

text_width <- function(text, line) graphics::strwidth(text, "inches", cex = as_cex(line))

render_scene <- function(scene) {
  for (item in scene) {
    switch(item$kind,
      line = graphics::lines(
        item$points,
        col = item$colour, lwd = item$width, lty = item$dash, lend = "butt", xpd = NA
      ),
      polygon = graphics::polygon(
        item$points,
        col = item$fill, border = item$colour, lwd = item$width, xpd = NA
      ),
      text = graphics::text(
        item$points, item$text,
        cex = as_cex(item$line), col = item$colour, adj = c(item$adjust, 0.5), xpd = NA
      )
    )
  }
}

ggplot_scene <- function(scene, room) {
  # ggplot2 measures in millimetres; its font may be wider than the one that was measured.
  layers <- lapply(scene, function(item) {
    draw <- function(geom, ...) {
      ggplot2::annotate(geom, item$points[, 1L], item$points[, 2L], colour = item$colour, ...)
    }
    switch(item$kind,
      line = draw("path", linewidth = item$width / ggplot2::.pt, linetype = item$dash),
      polygon = draw("polygon", linewidth = item$width / ggplot2::.pt, fill = item$fill),
      text = draw(
        "text",
        label = item$text, size = item$line * 25.4 / 1.3, hjust = item$adjust, lineheight = 0.9
      )
    )
  })
  ggplot2::ggplot() +
    layers +
    ggplot2::coord_fixed(1, c(0, room[1L]), c(0, room[2L]), expand = FALSE, clip = "off") +
    ggplot2::theme_void() +
    ggplot2::theme(plot.background = ggplot2::element_rect(fill = "white", colour = NA))
}

# The outlines of the marks at the end of an edge: how far back along it and how far to its side, in
# lengths of the mark.
mark_outlines <- local({
  turn <- seq(0, 2 * pi, length.out = 20L)
  head <- cbind(c(0, 1, 1), c(0, 0.42, -0.42))
  list(
    arrow = head, doubtful = head, circle = cbind(0.36 - 0.36 * cos(turn), 0.36 * sin(turn)),
    open = cbind(c(0, 0.7, 0.7, 0), c(0.35, 0.35, -0.35, -0.35))
  )
})

# Puts `mark` at the last point of `path`. Returns the mark's `scene` and what is left of the
# `path`.
end_path <- function(path, mark, style, line) {
  outline <- mark_outlines[[mark]]
  if (is.null(outline)) {
    return(list(path = path))
  }
  size <- (0.46 + 0.08 * style$width) * line
  tip <- path[nrow(path), ]
  distance <- sqrt(colSums((t(path) - tip)^2))
  depth <- max(outline[, 1L]) * size
  kept <- max(1L, which(distance > depth))
  back <- (path[kept, ] - tip) / max(distance[kept], 1e-9)
  points <- outline %*% rbind(back, c(-1, 1) * rev(back)) * size + rep(tip, each = nrow(outline))
  fill <- if (mark %in% c("doubtful", "circle")) "white" else style$colour
  list(
    path = rbind(path[seq_len(kept), , drop = FALSE], tip + 0.95 * depth * back),
    scene = scene_polygon(points, fill, style$colour, min(1, 7 * line))
  )
}

# The `line` and the `marks` of an edge. `style` has its `colour`, `dash`, `width`, `start` and
# `end`.
scene_edge <- function(path, style, line) {
  reversed <- function(path) path[rev(seq_len(nrow(path))), , drop = FALSE]
  end <- end_path(path, style$end, style, line)
  start <- end_path(reversed(end$path), style$start, style, line)
  width <- style$width * sqrt(line / 0.17)
  list(
    line = scene_line(start$path, style$colour, width, style$dash),
    marks = c(start$scene, end$scene)
  )
}

# Sets the entries of a key in centred rows that end at y = 0. An entry has a `label`, and a `fill`
# or the style of an edge. Returns the `scene` and its `height`.
scene_key <- function(key, width, line) {
  sample <- ifelse(is.na(key$fill), 2.4, 0.9) * line
  widths <- sample + text_width(key$label, line) + 1.3 * line
  row <- left <- numeric(length(widths))
  for (i in seq_along(widths)[-1L]) {
    fits <- left[i - 1L] + widths[i - 1L] + widths[i] <= width + line
    row[i] <- row[i - 1L] + !fits
    left[i] <- fits * (left[i - 1L] + widths[i - 1L])
  }
  left <- left + (width + line - stats::ave(widths, row, FUN = sum)) / 2
  y <- (max(0, row) - row + 0.5) * 1.15 * line
  samples <- join_scenes(function(i) {
    if (!is.na(key$fill[i])) {
      box <- c(left[i] + sample[i] / 2, y[i], sample[i], 0.7 * line)
      return(scene_box(box, key$fill[i], "grey35"))
    }
    path <- cbind(left[i] + seq(0, sample[i], length.out = 9L), y[i])
    edge <- scene_edge(path, take(key, i), line)
    c(edge$line, edge$marks)
  }, seq_along(widths))
  labels <- scene_text(cbind(left + sample + 0.3 * line, y), key$label, line, adjust = 0)
  list(scene = c(samples, labels), height = if (length(y) > 0L) max(y) + 1.2 * line else 0)
}
