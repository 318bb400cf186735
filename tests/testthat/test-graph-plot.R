# The layout of `edges` on a 7-inch page, for nodes of random sizes.
random_layout <- function(graph) {
  count <- length(graph$names)
  sizes <- cbind(stats::runif(count, 0.2, 1.8), sample(c(0.2, 0.4), count, replace = TRUE))
  layout_graph(graph$edges, sizes, c(7, 7), 0.17)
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

# Three clusters of eight, with weak edges between them.
clustered_graph <- function() {
  cluster <- rep(1:3, each = 8L)
  weights <- upper.tri(diag(24L)) * ifelse(outer(cluster, cluster, `==`), 0.3, 0)
  weights[cbind(1:16, 9:24)] <- 0.1
  dimnames(weights) <- rep(list(paste0(letters[cluster], 1:8)), 2L)
  gaussian_pc(population_cor(weights), 1e12)
}

test_that("a dense graph is laid out by force, shows its clusters, and draws no random numbers", {
  withr::local_pdf(NULL)
  graph <- clustered_graph()
  set.seed(1)
  seed <- .Random.seed
  places <- plot(graph)
  expect_identical(.Random.seed, seed)
  expect_identical(places, plot(graph, layout = "force"))
  distances <- as.matrix(stats::dist(places)) + diag(Inf, 24L)
  cluster <- substr(rownames(places), 1L, 1L)
  expect_gt(mean(cluster[apply(distances, 1L, which.min)] == cluster), 0.9)
  expect_true(all(places > 0 & places < 1))
})

test_that("two panels share a layout, and the user's coordinates are matched by name", {
  withr::local_pdf(NULL)
  places <- plot(rank_pc(swiss, 0.05))
  expect_equal(plot(rank_pc(swiss[6:1], 0.3), layout = places)[names(swiss), ], places[, ])
  own <- cbind(6:1, c(1, 2, 1, 2, 1, 2))
  rownames(own) <- rev(names(swiss))
  graph <- rank_pc(swiss, 0.05)
  expect_identical(order(plot(graph, layout = own)[, "x"]), 1:6)
  expect_error(plot(graph, layout = own[-1L, ]), "Infant", class = "causalmine_bad_argument")
  ring <- plot(graph, layout = "circular", groups = list(a = c("Fertility", "Catholic")))
  expect_lt(stats::dist(ring[c("Fertility", "Catholic"), ]), 0.6)
})

scene_of <- function(graph, ...) {
  plot <- ggplot2::autoplot(graph, ...)
  layers <- ggplot2::ggplot_build(plot)$data
  field <- function(name) unlist(lapply(layers, function(layer) as.character(layer[[name]])))
  list(text = field("label"), inks = stats::na.omit(c(field("colour"), field("fill"))))
}

test_that("the figure has the tiers, groups, numbers and marks that were asked for", {
  skip_if_not_installed("ggplot2")
  graph <- rank_pc(swiss, 0.05, tiers = list(faith = "Catholic", "Education", late = "Fertility"))
  strengths <- edge_table(graph)$strength
  scene <- scene_of(graph, edge_labels = "strength", min_strength = 0.45)
  expect_setequal(
    grep("^-?0[.]", scene$text, value = TRUE), sprintf("%.2f", strengths[abs(strengths) >= 0.45])
  )
  expect_true(all(c("faith", "Tier 2", "late") %in% scene_of(graph)$text))
  grey <- scene_of(graph, colour = FALSE, groups = c(Catholic = "church"))
  expect_true("church" %in% grey$text)
  expect_true(all(apply(grDevices::col2rgb(grey$inks), 2L, stats::sd) == 0))
  pag <- oracle_fci(weights_of(c("a", "h", "h", "d"), c("b", "b", "c", "c")))
  expect_true(all(c("arrowhead or tail", "hidden common cause") %in% scene_of(pag)$text))
  expect_error(scene_of(graph, min_frequency = 0.5), "frequency", class = "causalmine_bad_argument")
  set.seed(1)
  voted <- stable_copula_pc(swiss, alpha = 0.1, runs = 5)
  expect_true(all(edge_words(voted) %in% scene_of(voted, type = "stability")$text))
})

test_that("each tier has layers of its own, in order", {
  set.seed(3)
  weights <- random_weights(15L, 3)
  tier <- replace(findInterval(colSums(paths_of(weights)), c(0, 1, 4)), sample.int(15L, 4L), NA)
  layer <- assign_tiered_layers(read_graph(as_igraph_dag(weights), "x")$edges, tier)
  expect_true(all(lengths(lapply(split(tier, layer), unique)) == 1L))
  expect_false(is.unsorted(tier[order(layer)], na.rm = TRUE))
})
