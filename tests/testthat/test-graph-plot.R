# The layout of `edges` on a 7-inch page, for nodes of random sizes.
random_layout <- function(graph) {
  count <- length(graph$names)
  sizes <- cbind(stats::runif(count, 0.2, 1.8), sample(c(0.2, 0.4), count, replace = TRUE))
  layout_graph(graph$edges, sizes, c(7, 7), 0.17)
}

# [point, box] is how far outside the box the point lies; negative if inside.
clearance <- function(points, boxes) {
  gap <- function(centre, size) {
    abs(outer(points[, centre], boxes[, centre], `-`)) - rep(boxes[, size] / 2, each = nrow(points))
  }
  pmax(gap("x", "width"), gap("y", "height"))
}

test_that("no edge passes through a node, no nodes overlap, and all is on the page", {
  set.seed(1)
  for (i in 1:24) {
    p <- sample(c(2L, 6L, 15L, 50L), 1L)
    # Arcs at random, so with cycles and undirected edges.
    arcs <- matrix(stats::runif(p * p) < stats::runif(1L, 0, 2) / p, p) & diag(p) == 0
    graph <- read_graph(igraph::graph_from_adjacency_matrix(arcs + 0), "x")
    layout <- random_layout(graph)
    boxes <- layout$boxes
    apart <- function(centre, size) {
      distance <- abs(outer(boxes[, centre], boxes[, centre], `-`))
      distance > outer(boxes[, size], boxes[, size], `+`) / 2
    }
    expect_true(all(apart("x", "width") | apart("y", "height") | diag(p) == 1))
    expect_lt(max(abs(boxes[, c("x", "y")] - 3.5) + boxes[, c("width", "height")] / 2), 3.51)
    sound <- Map(function(path, from, to) {
      steps <- seq(1, nrow(path), by = 0.1)
      room <- clearance(apply(path, 2L, function(x) stats::approx(x, xout = steps)$y), boxes)
      min(room) > -1e-9 && max(room[1L, from], room[length(steps), to]) < 1e-9
    }, layout$paths, graph$edges$from, graph$edges$to)
    expect_true(all(unlist(sound)))
  }
})

test_that("causes come before effects, and a tree is drawn without crossings", {
  set.seed(2)
  graph <- read_graph(igraph::make_tree(40L, 3L), "x")
  layer <- assign_layers(graph$edges, 40L)
  expect_true(all(layer[graph$edges$from] < layer[graph$edges$to]))
  points <- add_waypoints(graph$edges, layer)
  position <- order(unlist(order_layers(points)))
  expect_identical(count_crossings(split_links(points$links, points$layer), position), 0)
})

test_that("every kind of graph plots and leaves the device's settings alone", {
  withr::local_pdf(NULL)
  graph <- rank_pc(swiss, 0.05, required = arrows_from("Catholic", "Education"))
  margins <- graphics::par("mar")
  expect_silent({
    plot(graph, main = "Title", labels = c(Catholic = strrep("a long label ", 6L)))
    plot(graph, against = rank_pc(swiss, 0.3), legend = FALSE)
    plot(graph, around = "Fertility")
    plot(gaussian_pc(diag(40), 100))
    plot(gaussian_pc(diag(1), 100))
  })
  expect_identical(graphics::par("mar"), margins)
  expect_error(plot(graph, around = "nowhere"), "`nowhere`", class = "causalmine_bad_argument")
  expect_error(plot(gaussian_pc(diag(70), 2)), "around", class = "causalmine_limit")
})

test_that("the picture tells signs, conflicts and differences apart", {
  cor <- population_cor(weights_of(c("a", "b"), c("c", "c"), c(0.6, -0.6)))
  graph <- gaussian_pc(cor, 1000, forbidden = arrows_from("a", "c"))
  expect_identical(
    style_graph(graph)$edges[c("colour", "dash")],
    list(colour = c("negative", "positive"), dash = c(NA, "conflict"))
  )
  other <- data.frame(from = c("a", "a"), to = c("c", "b"), type = "directed")
  expect_identical(style_difference(graph, other)$edges$colour, c("extra", "other mark", "missing"))
  expect_identical(wrap_labels("systolic_blood_pressure"), "systolic_blood_\npressure")
})
