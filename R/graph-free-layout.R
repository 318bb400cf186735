# Drawings without layers. The nodes get centres, and each edge is a line or a shallow arc between
# two of them. The arguments and the result are as for layout_graph().

# Fruchterman and Reingold (1991), in which an edge pulls by its weight. It starts from the layout
# of Kamada and Kawai, so it draws no random numbers.
force_centres <- function(edges, count, shape) {
  pull <- matrix(0, count, count)
  pull[cbind(edges$from, edges$to)] <- (edges$weight / mean(edges$weight))^2
  pull <- pull + t(pull)
  graph <- arcs_as_igraph(edges, count)
  ring <- igraph::layout_in_circle(graph)
  start <- igraph::layout_with_kk(graph, ring, weights = 1 / edges$weight)
  place <- complex(real = start[, 1L], imaginary = start[, 2L])
  place <- (place - mean(place)) / max(Mod(place - mean(place))) * sqrt(count)
  steps <- max(20L, min(300L, 2e7 %/% count^2))
  for (heat in seq(0.1 * sqrt(count), 0.01, length.out = steps)) {
    away <- outer(place, place, `-`)
    distance <- Mod(away) + 1e-6
    # A pull to the middle keeps the components on the page.
    force <- drop((away * (1 / distance^2 - pull * distance)) %*% rep(1, count)) - 0.5 * place
    place <- place + force * pmin(0.1, heat / (Mod(force) + 1e-9))
  }
  # The long side of the drawing goes along that of the page.
  place <- place * exp(-1i * (Arg(sum((place - mean(place))^2)) + pi * (shape[2L] > shape[1L])) / 2)
  # Halfway to their ranks, the nodes leave the crowded middle.
  even <- function(x) (x - min(x)) / max(diff(range(x)), 1e-9) + rank(x) / count
  cbind(even(Re(place)), even(Im(place)))
}

# Groups stay together, and within them neighbours do.
circle_centres <- function(edges, groups) {
  count <- length(groups)
  visit <- as.integer(igraph::dfs(arcs_as_igraph(edges, count), 1L, "all")$order)
  angle <- 2 * pi * (order(visit[order(groups[visit])]) - 1) / count
  cbind(sin(angle), cos(angle))
}

# Stretches `centres` until the boxes fill the room.
fill_room <- function(centres, sizes, room) {
  for (axis in 1:2) {
    span <- range(centres[, axis])
    share <- if (diff(span) > 1e-9) (centres[, axis] - span[1L]) / diff(span) else 0.5
    margin <- min(room[axis], max(sizes[, axis]))
    centres[, axis] <- margin / 2 + share * (room[axis] - margin)
  }
  centres
}

# The largest multiple of `sizes` at which no two boxes overlap.
roomy_scale <- function(centres, sizes) {
  apart <- lapply(1:2, function(axis) {
    2 * abs(outer(centres[, axis], centres[, axis], `-`)) / outer(sizes[, axis], sizes[, axis], `+`)
  })
  min(Inf, pmax(apart[[1L]], apart[[2L]])[upper.tri(apart[[1L]])])
}

# Pushes boxes that overlap away from each other, within the room.
push_apart <- function(centres, sizes, room) {
  count <- nrow(centres)
  reach <- lapply(1:2, function(axis) outer(sizes[, axis], sizes[, axis], `+`) / 2)
  for (step in seq_len(max(5L, min(200L, 1e7 %/% count^2)))) {
    away <- lapply(1:2, function(axis) outer(centres[, axis], centres[, axis], `-`))
    depth <- Map(function(reach, away) reach - abs(away), reach, away)
    overlap <- depth[[1L]] > 1e-4 & depth[[2L]] > 1e-4 & diag(count) == 0
    if (!any(overlap)) break
    for (axis in 1:2) {
      shallower <- depth[[axis]] <= depth[[3L - axis]]
      side <- sign(away[[axis]] + 1e-9 * (row(overlap) - col(overlap)))
      moved <- centres[, axis] + 0.5 * rowSums(overlap * shallower * side * depth[[axis]])
      centres[, axis] <- pmin(pmax(moved, sizes[, axis] / 2), room[axis] - sizes[, axis] / 2)
    }
  }
  centres
}

layout_by_force <- function(edges, sizes, room, line) {
  joined <- sort(unique(c(edges$from, edges$to)))
  if (length(joined) == 0L) {
    return(layout_graph(edges, sizes, room, line))
  }
  alone <- setdiff(seq_len(nrow(sizes)), joined)
  # Each box gets room around it for the marks of its edges.
  padded <- sizes + 1.8 * line
  scale <- min(1, sqrt(0.42 * prod(room) / sum(padded[, 1L] * padded[, 2L])), room / max(padded))
  shelf <- shelve_nodes(sizes[alone, , drop = FALSE] / line, room[1L] / (scale * line))
  shelf <- lapply(shelf, `*`, scale * line)
  above <- room - c(0, shelf$height)
  padded <- padded[joined, , drop = FALSE] * scale
  free <- force_centres(renumber(edges, match(seq_len(nrow(sizes)), joined)), length(joined), above)
  free <- push_apart(fill_room(free, padded, above), padded, above)
  centres <- rbind(
    free + rep(c(0, shelf$height), each = nrow(free)),
    cbind(shelf$boxes[, "x"] + room[1L] / 2, shelf$boxes[, "y"])
  )
  layout_at(centres[order(c(joined, alone)), , drop = FALSE], edges, sizes, line, scale)
}

# Labels shrink from `scale` until no boxes overlap, but stay legible where centres coincide.
layout_at <- function(centres, edges, sizes, line, scale = 1) {
  scale <- min(scale, max(0.2, roomy_scale(centres, sizes + 0.3 * line)))
  boxes <- cbind(centres, sizes * scale)
  dimnames(boxes) <- list(NULL, c("x", "y", "width", "height"))
  paths <- Map(route_edge, edges$from, edges$to, MoreArgs = list(boxes, 0.25 * line * scale))
  list(boxes = boxes, paths = paths, line = line * scale)
}

# [point, box] is how far outside the box the point lies; negative if inside.
clearance <- function(points, boxes) {
  gap <- function(axis) {
    half <- rep(boxes[, axis + 2L] / 2, each = nrow(points))
    abs(outer(points[, axis], boxes[, axis], `-`)) - half
  }
  pmax(gap(1L), gap(2L))
}

# The flattest arc that keeps `margin` from the other boxes, or else the one that meets fewest.
route_edge <- function(from, to, boxes, margin) {
  ends <- boxes[c(from, to), 1:2]
  chord <- ends[2L, ] - ends[1L, ]
  middle <- rbind(colMeans(ends))
  near <- setdiff(which(clearance(middle, boxes) < sqrt(sum(chord^2)) / 2), c(from, to))
  arc <- function(bend, t) {
    cbind(1 - t, t) %*% ends + outer(bend * t * (1 - t), c(-1, 1) * rev(chord))
  }
  best <- list(hits = Inf)
  for (bend in c(0, 0.15, -0.15, 0.3, -0.3, 0.5, -0.5, 0.75, -0.75)) {
    points <- arc(bend, seq(0, 1, length.out = 60L))
    hits <- sum(clearance(points, boxes[near, , drop = FALSE]) < margin)
    if (hits < best$hits) best <- list(hits = hits, bend = bend)
    if (hits == 0L) break
  }
  t <- seq(0, 1, length.out = 400L)
  outside <- clearance(arc(best$bend, t), boxes[c(from, to), ]) >= 0
  span <- if (any(outside[, 1L] & outside[, 2L])) range(t[outside[, 1L] & outside[, 2L]]) else 0:1
  arc(best$bend, seq(span[1L], span[2L], length.out = 21L))
}
