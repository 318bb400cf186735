# Each edge takes its colour from one row and its dashes from one row.
edge_styles <- list(
  name = c(
    "positive", "negative", "unsigned", "conflict", "assumed", "same", "extra", "missing",
    "other mark"
  ),
  label = c(
    "positive", "negative", "no sign", "in conflict", "required", "in both", "only in this graph",
    "only in the other", "marked differently"
  ),
  colour = plot_colours[c("blue", "vermillion", rep("grey", 4L), "vermillion", "blue", "green")],
  dash = c("solid", "solid", "solid", "42", "12", "solid", "solid", "42", "4212")
)

most_plotted_edges <- 2000L

#' Plot a graph, or its difference from another
#'
#' Draws the variables in layers, causes before effects, from the top or from the left, whichever
#' gives the larger labels. No edge passes through a node. An undirected edge has no arrowhead.
#' Colour shows the sign of an edge and width its strength, or its frequency after a vote. Edges in
#' conflict are dashed and required ones dotted. Variables without edges stand below the rest.
#'
#' A larger device gives larger labels. The limit is 2,000 edges; use `around` to show a part.
#'
#' @param x A [causal_graph].
#' @param against `NULL`, or a second graph in any form that [compare_graphs()] takes as the truth.
#'   The plot then shows where the two agree and differ.
#' @param around `NULL`, or node names. Only these and their neighbours are drawn.
#' @param labels `NULL`, or a character vector of labels, named by the nodes that they replace.
#' @param main `NULL` or a string, the title.
#' @param legend `TRUE` or `FALSE`, whether to draw the key.
#' @param ... Must be empty.
#' @return `x`, invisibly.
#' @examples
#' graph <- rank_pc(swiss, alpha = 0.05)
#' plot(graph, labels = c(Infant.Mortality = "Infant mortality"))
#' plot(graph, against = rank_pc(swiss, alpha = 0.2))
#' @export
plot.causal_graph <- function(x, against = NULL, around = NULL, labels = NULL, main = NULL,
                              legend = TRUE, ...) {
  check_dots_empty(...)
  picture <- if (is.null(against)) style_graph(x) else style_difference(x, against)
  picture <- zoom_picture(picture, around)
  text <- wrap_labels(choose_labels(picture$names, labels))
  used <- edge_styles$name %in% c(picture$edges$colour, picture$edges$dash)
  key <- take(edge_styles, check_flag(legend) & used)
  old <- graphics::par(mar = c(0.4, 0.4, if (is.null(main)) 0.4 else 2.5, 0.4))
  on.exit(graphics::par(old))
  graphics::plot.new()
  room <- graphics::par("pin")
  line <- graphics::par("cin")[2L] * graphics::par("cex") * 0.85
  key_height <- min(room[2L] / 4, max(1, ceiling(length(key$label) / 3)) * 1.1 * line + 0.1)
  graphics::plot.window(c(0, room[1L]), c(0, room[2L]) - key_height, xaxs = "i", yaxs = "i")
  graphics::title(main)
  if (length(text) > 0L) {
    layout <- layout_graph(picture$edges, label_sizes(text, line), room - c(0, key_height), line)
    draw_edges_along(layout, picture$edges, line)
    draw_nodes(layout, text, picture$names %in% picture$left_out, line)
  }
  if (length(picture$edges$from) == 0L) {
    graphics::text(room[1L] / 2, -key_height / 2, "No edges", cex = 0.85, font = 3L, xpd = NA)
  }
  draw_key_below(key, room[1L], key_height)
  invisible(x)
}

style_graph <- function(graph) {
  edges <- edge_table(graph)
  names <- node_names(graph)
  variables <- search_record(graph)$variables
  weight <- if (is.null(edges$frequency)) abs(edges$strength) else edges$frequency^2 * 0.6
  colour <- replace(c("negative", "positive")[(edges$sign > 0) + 1L], is.na(edges$sign), "unsigned")
  list(
    names = names, left_out = setdiff(variables$name, searched_names(variables)),
    edges = list(
      from = match(edges$from, names), to = match(edges$to, names),
      type = edges$type, colour = colour,
      dash = c(NA, "assumed", "conflict", "conflict")[1L + edges$assumed + 2L * edges$conflict],
      width = 0.7 + 3.5 * replace(weight, is.na(weight), 0.2)
    )
  )
}

style_difference <- function(graph, against) {
  picture <- align_graphs(graph, against, arguments = c("x", "against"))
  status <- picture$edges$status
  picture$edges$colour <- picture$edges$dash <- status
  picture$edges$width <- 2.4 - 1.2 * (status == "same")
  picture
}

zoom_picture <- function(picture, around) {
  edges <- picture$edges
  if (!is.null(around)) {
    centre <- match_columns(around, picture$names, "around")
    near <- edges$from %in% centre | edges$to %in% centre
    kept <- sort(unique(c(centre, edges$from[near], edges$to[near])))
    edges <- take(edges, edges$from %in% kept & edges$to %in% kept)
    edges <- renumber(edges, match(seq_along(picture$names), kept))
    picture[c("names", "edges")] <- list(picture$names[kept], edges)
  }
  if (length(edges$from) > most_plotted_edges) {
    abort(
      "limit", "A plot of ", count_of(length(edges$from), "edge"), " cannot be read; the limit is ",
      count_of(most_plotted_edges, "edge"), ". Show a part with `around`, or use as_dot()."
    )
  }
  picture
}

choose_labels <- function(names, labels) {
  if (is.null(labels)) {
    return(names)
  }
  if (!is.character(labels) || is.null(names(labels)) || anyNA(labels)) {
    reject_argument("labels", "a character vector whose names are nodes", labels)
  }
  given <- match(names, as_utf8(names(labels)))
  unname(ifelse(is.na(given), names, labels[given]))
}

# Breaks a long label after a space, dot, dash or underscore.
wrap_labels <- function(labels) {
  long <- nchar(labels) > 18L & !grepl("\n", labels, fixed = TRUE)
  lines <- gsub("(.{1,18}$|.{4,17}[ ._-]|.{18})", "\\1\n", labels[long], perl = TRUE)
  replace(labels, long, sub("\n$", "", gsub(" \n", "\n", lines, fixed = TRUE)))
}

label_sizes <- function(text, line) {
  cbind(
    graphics::strwidth(text, "inches", cex = 0.85) + 0.7 * line,
    graphics::strheight(text, "inches", cex = 0.85) + 0.7 * line
  )
}

draw_edges_along <- function(layout, edges, line) {
  colours <- edge_styles$colour[match(edges$colour, edge_styles$name)]
  dashes <- edge_styles$dash[match(edges$dash, edge_styles$name, nomatch = 1L)]
  widths <- edges$width * sqrt(layout$line / line)
  for (i in order(widths)) {
    path <- layout$paths[[i]]
    if (edges$type[i] == "directed") {
      last <- nrow(path)
      tip <- path[last, ]
      back <- path[last - 1L, ] - tip
      back <- back / sqrt(sum(back^2)) * (0.5 + 0.04 * edges$width[i]) * layout$line
      side <- c(-back[2L], back[1L]) * 0.45
      head <- rbind(tip, tip + back + side, tip + back - side)
      graphics::polygon(head, col = colours[i], border = NA)
      path[last, ] <- tip + 0.8 * back
    }
    graphics::lines(path, col = colours[i], lty = dashes[i], lwd = widths[i], lend = "butt")
  }
}

draw_nodes <- function(layout, text, left_out, line) {
  centre <- layout$boxes[, c("x", "y"), drop = FALSE]
  half <- layout$boxes[, c("width", "height"), drop = FALSE] / 2
  graphics::rect(
    centre[, 1L] - half[, 1L], centre[, 2L] - half[, 2L], centre[, 1L] + half[, 1L],
    centre[, 2L] + half[, 2L],
    col = ifelse(left_out, "white", "grey96"), border = ifelse(left_out, "grey75", "grey35"),
    lwd = 0.8 * sqrt(layout$line / line), xpd = NA
  )
  ink <- ifelse(left_out, "grey55", "black")
  graphics::text(centre, text, cex = 0.85 * layout$line / line, col = ink)
}

draw_key_below <- function(key, width, height) {
  if (length(key$label) == 0L) {
    return(invisible())
  }
  graphics::legend(
    width / 2, -height / 2, key$label,
    col = key$colour, lty = key$dash, lwd = 2, ncol = min(3L, length(key$label)), xjust = 0.5,
    yjust = 0.5, cex = min(0.75, width / 6), bty = "n", seg.len = 2.5, xpd = NA
  )
}
