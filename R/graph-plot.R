#' Plot a graph, or its difference from another
#'
#' Colour shows the sign of an edge, and width its strength, or its frequency where it has one. Past
#' 50 edges the weak ones are paler too. Edges in conflict are dashed and required ones dotted. A
#' hollow arrowhead is a direction that is not `firm`. An undirected edge has a square at each end,
#' and a PAG has its circles. Variables without edges stand below the rest.
#'
#' A larger device gives larger labels. The limit is 2,000 edges; use `around` to show a part.
#'
#' @section Layouts:
#' * `"layered"` puts causes before effects, from the top or from the left, whichever gives the
#'   larger labels. Tiers are labelled bands, with the names of the list `tiers`. No edge passes
#'   through a node.
#' * `"force"` draws strongly joined variables together (Fruchterman and Reingold 1991), which shows
#'   clusters. It uses no random numbers.
#' * `"circular"` keeps each of the `groups` together.
#' * A matrix of two columns gives the coordinates, with a row per node, matched by row name if it
#'   has those. The value of an earlier plot puts each node in the same place.
#'
#' @param x,object A [causal_graph].
#' @param against `NULL`, or a second graph in any form that [compare_graphs()] takes as the truth.
#'   The plot then shows where the two agree and differ.
#' @param around `NULL`, or node names. Only these and their neighbours are drawn.
#' @param labels `NULL`, or a character vector of labels, named by the nodes that they replace.
#' @param main `NULL` or a string, the title.
#' @param legend `TRUE` or `FALSE`, whether to draw the key.
#' @param layout `"layered"`, `"force"`, `"circular"` or a numeric matrix. The default, `NULL`, is
#'   layered up to 50 edges and by force beyond.
#' @param groups `NULL`, a named list of node names, or a vector of groups whose names are nodes.
#'   Each group gets a colour. Without layers, the default is the tiers.
#' @param min_strength,min_frequency Numbers from 0 to 1. Weaker or rarer edges are not drawn.
#' @param edge_labels `"none"`, `"strength"` or `"frequency"`: the number to write on each edge.
#' @param colour `TRUE`, or `FALSE` for black, white and greys.
#' @param type `"graph"`, or `"stability"` for a bar per edge, which shows how often the resamples
#'   had it in each direction. That needs a search with `frequencies`, and takes no `against`.
#' @param size Two numbers, the width and height in inches at which the figure will be saved.
#' @param ... For `autoplot()`, the arguments of `plot()`. Otherwise it must be empty.
#' @return `plot()` gives the layout, invisibly: a matrix of coordinates with a row per node, or
#'   `NULL` for the stability plot. `ggplot2::autoplot()` gives the same figure as a ggplot.
#' @examples
#' graph <- rank_pc(swiss, alpha = 0.05)
#' places <- plot(graph, labels = c(Infant.Mortality = "Infant mortality"))
#' plot(graph, edge_labels = "strength", colour = FALSE)
#' plot(graph, against = rank_pc(swiss, alpha = 0.2), layout = places)
#' plot(graph, layout = "circular", groups = list(school = c("Education", "Examination")))
#' @export
plot.causal_graph <- function(x, against = NULL, around = NULL, labels = NULL, main = NULL,
                              legend = TRUE, layout = NULL, groups = NULL, min_strength = 0,
                              min_frequency = 0, edge_labels = c("none", "strength", "frequency"),
                              colour = TRUE, type = c("graph", "stability"), ...) {
  check_dots_empty(...)
  request <- check_plot(as.list(environment()))
  old <- graphics::par(mar = c(0.4, 0.4, if (is.null(main)) 0.4 else 2.5, 0.4))
  on.exit(graphics::par(old))
  graphics::plot.new()
  room <- graphics::par("pin")
  graphics::plot.window(c(0, room[1L]), c(0, room[2L]), xaxs = "i", yaxs = "i")
  graphics::title(main)
  drawing <- compose_plot(request, room)
  render_scene(drawing$scene)
  invisible(drawing$layout)
}

#' @rdname plot.causal_graph
#' @name autoplot.causal_graph
#' @usage \method{autoplot}{causal_graph}(object, size = c(7, 7), ...)
#' @rawNamespace S3method(ggplot2::autoplot, causal_graph, autoplot_graph)
NULL

autoplot_graph <- function(object, size = c(7, 7), ...) {
  if (!is.numeric(size) || length(size) != 2L || !all(is.finite(size) & size >= 1)) {
    reject_argument("size", "a width and a height of at least 1 inch", size)
  }
  # The arguments and defaults are those of plot().
  collect <- plot.causal_graph
  body(collect) <- quote({
    check_dots_empty(...)
    as.list(environment())
  })
  request <- check_plot(collect(object, ...))
  # Text is measured on a device.
  previous <- grDevices::dev.cur()
  grDevices::pdf(NULL)
  on.exit({
    grDevices::dev.off()
    if (previous > 1L) grDevices::dev.set(previous)
  })
  ggplot_scene(compose_plot(request, size)$scene, size) + ggplot2::ggtitle(request$main)
}

# Adds the `picture` to the arguments of plot().
check_plot <- function(request) {
  request$type <- check_choice(request$type, c("graph", "stability"), "type")
  field <- check_choice(request$edge_labels, c("none", "strength", "frequency"), "edge_labels")
  request$edge_labels <- field
  for (flag in c("legend", "colour")) check_flag(request[[flag]], flag)
  against <- request$against
  picture <- if (is.null(against)) style_graph(request$x) else style_difference(request$x, against)
  if (field != "none") require_field(picture$edges[[field]], field, "edge_labels")
  if (request$type == "stability") require_field(picture$edges$frequency, "frequency", "type")
  picture$group <- check_groups(request$groups, picture$names)
  layout <- request$layout
  if (is.matrix(layout) || is.data.frame(layout)) layout <- name_rows(layout, picture$names)
  picture <- thin_picture(picture, "strength", request$min_strength)
  picture <- zoom_picture(thin_picture(picture, "frequency", request$min_frequency), request$around)
  picture$text <- choose_labels(picture$names, request$labels)
  if (is.null(layout)) {
    layout <- if (length(picture$edges$from) > most_layered_edges) "force" else "layered"
  } else if (is.matrix(layout)) {
    match_columns(picture$names, rownames(layout), "x", holder = "`layout`")
  } else {
    layout <- check_choice(layout, c("layered", "force", "circular"))
  }
  if (is.null(request$groups) && !identical(layout, "layered")) {
    picture$group <- factor(picture$tier, labels = tier_labels(picture)[sort(unique(picture$tier))])
  }
  picture$group <- droplevels(picture$group)
  replace(request, c("layout", "picture"), list(layout, picture))
}

tier_labels <- function(picture) name_tiers(picture$tier, picture$tier_names)

name_rows <- function(layout, names) {
  layout <- as.matrix(layout)
  unnamed <- is.null(rownames(layout))
  if (!is.numeric(layout) || ncol(layout) != 2L || !all(is.finite(layout)) ||
    (unnamed && nrow(layout) != length(names))) {
    reject_argument("layout", "a matrix of two finite coordinates for each node", layout)
  }
  if (unnamed) rownames(layout) <- names
  layout
}

# The `scene` that fills `room`, and the `layout` of its nodes.
compose_plot <- function(request, room) {
  line <- min(0.85 * graphics::par("cin")[2L] * graphics::par("cex"), max(0.12, room[1L] / 30))
  picture <- request$picture
  if (request$type == "stability" && length(picture$edges$from) > 0L) {
    return(list(scene = scene_stability(request, room, line)))
  }
  fills <- group_fills(nlevels(picture$group), request$colour)
  entries <- list_key(picture, fills, request$colour)
  if (!request$legend) entries <- take(entries, 0L)
  key <- scene_key(entries, room[1L], min(0.88 * line, room[2L] / 15))
  if (length(picture$edges$from) == 0L) {
    key$scene <- c(key$scene, scene_text(c(room[1L] / 2, key$height + line), "No edges", line))
    key$height <- key$height + 2 * line
  }
  if (length(picture$names) == 0L) {
    return(key)
  }
  above <- c(room[1L], max(room[2L] - key$height, room[2L] / 3))
  picture$text <- wrap_labels(picture$text)
  placed <- place_nodes(picture, request$layout, above, line)
  edges <- resolve_styles(picture$edges, request$colour)
  if (request$colour && length(edges$from) > most_layered_edges) edges <- fade_weak(edges)
  scene <- c(
    scene_bands(placed$bands, tier_labels(picture), placed$line),
    scene_edges(placed, edges, request$edge_labels),
    scene_nodes(placed, picture, fills)
  )
  lift <- function(item) replace(item, "points", list(t(t(item$points) + room - above)))
  layout <- t(t(placed$boxes[, c("x", "y"), drop = FALSE]) / above)
  rownames(layout) <- picture$names
  list(scene = c(lapply(scene, lift), key$scene), layout = structure(layout, fitted = TRUE))
}

place_nodes <- function(picture, layout, room, line) {
  edges <- picture$edges
  height <- graphics::strheight(picture$text, "inches", cex = as_cex(line))
  sizes <- cbind(text_width(picture$text, line), height) + 0.7 * line
  if (identical(layout, "layered")) {
    label <- max(0, text_width(tier_labels(picture), line))
    return(layout_graph(edges, sizes, room, line, picture$tier, label))
  }
  if (identical(layout, "force")) {
    return(layout_by_force(edges, sizes, room, line))
  }
  centres <- if (is.matrix(layout)) {
    layout[picture$names, , drop = FALSE]
  } else {
    circle_centres(edges, picture$group)
  }
  # The value of plot() is in shares of the room.
  fitted <- isTRUE(attr(layout, "fitted"))
  centres <- if (fitted) t(t(centres) * room) else fill_room(centres, sizes, room)
  layout_at(centres, edges, sizes, line)
}

scene_bands <- function(bands, names, line) {
  join_scenes(function(band) {
    c(
      scene_box(band$box, "grey93"),
      scene_text(band$label_at, names[band$tier], line, "grey25")
    )
  }, bands)
}

# Thin edges lie below thick ones, and the marks and labels above all.
scene_edges <- function(placed, edges, field) {
  line <- placed$line
  drawn <- lapply(order(edges$width), function(i) {
    scene_edge(placed$paths[[i]], take(edges, i), line)
  })
  part <- function(name) join_scenes(`[[`, drawn, rep(name, length(drawn)))
  c(part("line"), part("marks"), if (field != "none") scene_edge_labels(placed, edges, field))
}

# Each label goes to the point near the middle of its edge that is farthest from nodes and labels.
scene_edge_labels <- function(placed, edges, field) {
  line <- 0.8 * placed$line
  values <- edges[[field]]
  text <- if (field == "strength") sprintf("%.2f", values) else sprintf("%.0f%%", 100 * values)
  boxes <- placed$boxes
  for (i in which(!is.na(values))) {
    path <- placed$paths[[i]]
    along <- c(0, cumsum(sqrt(rowSums(diff(path)^2))) + 1e-9)
    wanted <- max(along) * c(0.5, 0.42, 0.58, 0.34, 0.66, 0.26, 0.74)
    spots <- apply(path, 2L, function(x) stats::approx(along, x, wanted, rule = 2L, ties = min)$y)
    size <- c(text_width(text[i], line) + 0.2 * line, 0.85 * line)
    widened <- boxes + rep(c(0, 0, size), each = nrow(boxes))
    space <- pmin(apply(clearance(spots, widened), 1L, min), 0.3 * line)
    boxes <- rbind(boxes, c(spots[which.max(space), ], size))
  }
  boxes <- boxes[-seq_len(nrow(placed$boxes)), , drop = FALSE]
  c(
    join_scenes(function(i) scene_box(boxes[i, ], "white"), seq_len(nrow(boxes))),
    scene_text(boxes[, 1:2], text[!is.na(values)], line)
  )
}

scene_nodes <- function(placed, picture, fills) {
  fill <- fills[picture$group]
  fill[is.na(fill)] <- if (length(fills) > 0L) "white" else "grey98"
  border <- ifelse(picture$faint, "grey75", "grey35")
  boxes <- join_scenes(function(i) {
    scene_box(placed$boxes[i, ], fill[i], border[i], min(0.8, 6 * placed$line))
  }, seq_along(fill))
  ink <- ifelse(picture$faint, "grey55", "black")
  c(boxes, scene_text(placed$boxes[, 1:2], picture$text, placed$line, ink))
}
