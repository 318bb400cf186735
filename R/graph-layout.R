# The geometry of a layered drawing. Nodes lie in bands and edges bend only in the gaps between
# bands, so no edge can pass through a node. "Along" runs from layer to layer, and "across" within
# one. Lengths are in lines of text until fit_layout() turns them into inches.

layout_spacing <- list(node = 0.7, waypoint = 0.55, port = 0.6, least_gap = 2.4, most_gap = 7)

# `sizes` has a row per node, with its width and height; `room` is the width and height to fill;
# `line` is the height of a line of text; `label` is the width of the widest name of a `tier`. All
# are in inches. The result has the nodes' `boxes`, the edges' `paths`, the `line` that fits, and
# the tiers' `bands`.
layout_graph <- function(edges, sizes, room, line, tier = rep(NA, nrow(sizes)), label = 0) {
  count <- nrow(sizes)
  joined <- sort(unique(c(edges$from, edges$to)))
  plan <- list(layers = list(), routes = list(), layer = integer())
  if (length(joined) > 0L) {
    edges <- renumber(edges, match(seq_len(count), joined))
    plan <- add_waypoints(edges, assign_tiered_layers(edges, tier[joined]))
    plan$tier <- tier[joined][match(seq_len(max(plan$layer)), plan$layer)]
    plan$layers <- order_layers(plan)
  }
  sizes <- sizes / line
  alone <- setdiff(seq_len(count), joined)
  # Left to right suits long names, and top to bottom suits long paths.
  options <- lapply(list(2:1, 1:2), function(axes) {
    frame <- measure_layers(plan, sizes[joined, axes, drop = FALSE])
    frame$axes <- axes
    # The bands of tiers need room along, and across for their labels.
    frame$margins <- c(1.2, 1 + c(1, label / line)[axes[1L]]) * !all(is.na(plan$tier))
    frame$extent <- frame$extent + frame$margins
    c(frame, fit_scale(frame$extent[axes], sizes[alone, , drop = FALSE], room, line))
  })
  best <- options[[which.max(vapply(options, `[[`, 0, "scale") * c(1.05, 1))]]
  shelf <- lapply(best$shelf, `*`, best$scale)
  drawn <- fit_layout(plan, best, room - c(0, shelf$height), (room + c(0, shelf$height)) / 2)
  shelf$boxes[, "x"] <- shelf$boxes[, "x"] + room[1L] / 2
  if (length(joined) == 0L) shelf$boxes[, "y"] <- shelf$boxes[, "y"] + (room[2L] - shelf$height) / 2
  list(
    boxes = rbind(drawn$boxes, shelf$boxes)[order(c(joined, alone)), , drop = FALSE],
    paths = drawn$paths, line = best$scale, bands = drawn$bands
  )
}

# The largest line height at which the layers and, below them, the isolated nodes fit.
fit_scale <- function(extent, alone, room, line) {
  scale <- min(line, room / pmax(extent, c(max(0, alone[, 1L]), 0), 1e-9))
  repeat {
    shelf <- shelve_nodes(alone, room[1L] / scale)
    if ((extent[2L] + shelf$height) * scale <= room[2L] * 1.0001) break
    scale <- scale * 0.96
  }
  list(scale = scale, shelf = shelf)
}

# A grid for the nodes without edges, centred on x = 0.
shelve_nodes <- function(sizes, width) {
  cell <- c(max(0, sizes[, 1L]), max(0, sizes[, 2L])) + layout_spacing$node
  columns <- max(1, min(nrow(sizes), floor(width / cell[1L])))
  index <- seq_len(nrow(sizes)) - 1L
  rows <- ceiling(nrow(sizes) / columns)
  boxes <- cbind(
    x = (index %% columns - (columns - 1) / 2) * cell[1L],
    y = (rows - index %/% columns - 0.5) * cell[2L],
    width = sizes[, 1L], height = sizes[, 2L]
  )
  list(boxes = boxes, height = rows * cell[2L] + if (rows > 0) layout_spacing$node else 0)
}

# `sizes` holds each node's length along and across. Adds room for the ends of its edges, and gives
# every point its place across.
measure_layers <- function(plan, sizes) {
  if (length(plan$layers) == 0L) {
    return(list(extent = c(0, 0)))
  }
  count <- nrow(sizes)
  ends <- pmax(tabulate(plan$links$from, count), tabulate(plan$links$to, count))
  sizes[, 2L] <- pmax(sizes[, 2L], ends * layout_spacing$port)
  breadth <- rep(layout_spacing$waypoint, length(plan$layer))
  breadth[seq_len(count)] <- sizes[, 2L] + layout_spacing$node
  across <- spread_layers(plan, breadth, count)
  bands <- vapply(plan$layers, function(members) max(0, sizes[members[members <= count], 1L]), 0)
  gaps <- (length(bands) - 1) * layout_spacing$least_gap
  list(
    sizes = sizes, bands = bands, across = across,
    extent = c(sum(bands) + gaps, max(across + breadth / 2))
  )
}

# Moves each point towards its neighbours, as near as the order and the spacing allow.
spread_layers <- function(plan, breadth, count) {
  packed <- lapply(plan$layers, function(members) cumsum(breadth[members]) - breadth[members] / 2)
  totals <- vapply(plan$layers, function(members) sum(breadth[members]), 0)
  slack <- 1.15 * max(totals) - totals
  across <- numeric(length(breadth))
  across[unlist(plan$layers)] <- unlist(Map(`+`, packed, slack / 2))
  links <- Map(c, plan$links, reverse_arcs(plan$links))
  # Long edges are the ones to keep straight.
  links$weight <- 1 + 3 * (links$from > count & links$to > count)
  incoming <- split_links(links, plan$layer)
  for (i in rep(c(seq_along(packed), rev(seq_along(packed))), 6L)) {
    members <- plan$layers[[i]]
    wanted <- linked_means(members, incoming[[i]], across, incoming[[i]]$weight)
    shift <- stats::isoreg(wanted - packed[[i]])$yf
    across[members] <- packed[[i]] + pmin(pmax(shift, 0), slack[i])
  }
  across - min(across - breadth / 2)
}

# Stretches the gaps to fill `room` around `middle`, and returns boxes and paths in inches.
fit_layout <- function(plan, frame, room, middle) {
  if (length(plan$layers) == 0L) {
    return(list(boxes = cbind(x = 0, y = 0, width = 0, height = 0)[0L, ], paths = list()))
  }
  margins <- frame$margins
  space <- room[frame$axes] / frame$scale - margins
  breadth <- frame$extent[2L] - margins[2L]
  gap <- min(layout_spacing$most_gap, (space[1L] - sum(frame$bands)) / (length(frame$bands) - 1))
  centres <- cumsum(frame$bands + gap) - frame$bands / 2 - gap
  centres <- centres - (sum(frame$bands + gap) - gap) / 2
  across <- (frame$across - breadth / 2) * min(2, space[2L] / breadth) + margins[2L] / 2
  to_inches <- function(along, across) {
    xy <- cbind(along, across)[, frame$axes, drop = FALSE] * frame$scale
    cbind(x = middle[1L] + xy[, 1L], y = middle[2L] - xy[, 2L])
  }
  nodes <- seq_len(nrow(frame$sizes))
  sizes <- frame$sizes[, frame$axes, drop = FALSE] * frame$scale
  starts <- place_ports(plan$routes, across, frame$sizes[, 2L])
  stops <- place_ports(lapply(plan$routes, rev), across, frame$sizes[, 2L])
  paths <- lapply(seq_along(plan$routes), function(i) {
    route <- plan$routes[[i]]
    last <- length(route)
    layers <- plan$layer[route]
    ends <- centres[layers[c(1L, last)]] + c(1, -1) * frame$sizes[route[c(1L, last)], 1L] / 2
    stations <- replace(across[route], c(1L, last), c(starts[i], stops[i]))
    curve <- curve_through(centres[layers], frame$bands[layers], stations)
    path <- to_inches(c(ends[1L], curve$along, ends[2L]), c(starts[i], curve$across, stops[i]))
    if (plan$forward[i]) path else path[rev(seq_len(nrow(path))), ]
  })
  places <- to_inches(centres[plan$layer[nodes]], across[nodes])
  half <- (min(2 * breadth, space[2L]) + margins[2L]) / 2
  bands <- lapply(sort(unique(plan$tier)), function(tier) {
    layers <- which(plan$tier == tier)
    along <- range(centres[layers] + outer(frame$bands[layers] + margins[1L], c(-0.5, 0.5)))
    corners <- to_inches(along, c(-half, half))
    list(
      tier = tier, box = c(colMeans(corners), abs(diff(corners))),
      label_at = to_inches(mean(along), margins[2L] / 2 - half)
    )
  })
  boxes <- cbind(places, width = sizes[, 1L], height = sizes[, 2L])
  list(boxes = boxes, paths = paths, bands = bands)
}

# Where each route leaves its first node: side by side, in the order of their next points.
place_ports <- function(routes, across, breadth) {
  node <- vapply(routes, `[`, 0, 1L)
  heading <- across[vapply(routes, `[`, 0, 2L)]
  spread <- function(x) (rank(x, ties.method = "first") - 0.5) / length(x)
  share <- stats::ave(heading, node, FUN = spread)
  across[node] + (share - 0.5) * breadth[node]
}

# Straight through each band, and an S-shaped Bezier curve in each gap. The curve stops short of the
# bands, which leaves a straight stretch for an arrowhead.
curve_through <- function(centres, bands, across) {
  t <- seq(0, 1, length.out = 13L)
  last <- length(centres)
  margin <- c(0.45, rep(0, last - 2L), 0.45)
  leave <- (centres + bands / 2 + margin)[-last]
  enter <- (centres - bands / 2 - margin)[-1L]
  blend <- function(share, from, to) c(outer(1 - share, from) + outer(share, to))
  list(
    along = blend(1.2 * t * (1 - t)^2 + 1.8 * t^2 * (1 - t) + t^3, leave, enter),
    across = blend(3 * t^2 - 2 * t^3, across[-last], across[-1L])
  )
}
