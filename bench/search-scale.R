# gaussian_pc() on up to 10,000 variables, awkward shapes, and the functions that take a graph.
#   Rscript bench/search-scale.R [--parts=scale,shapes,results,kernels]

source("bench/common.R")

parts <- setting("parts", c("scale", "shapes", "results", "kernels"))

continuous <- function(n, p, degree, ...) {
  set.seed(p)
  simulate_copula(n, p, degree, binary = 0, ordinal = 0, ...)
}

# Linux only. Writing 5 to clear_refs resets the peak.
megabytes_added <- function(call) {
  read <- function(field) {
    as.numeric(gsub("\\D", "", grep(field, readLines("/proc/self/status"), value = TRUE))) / 1024
  }
  gc()
  cat("5", file = "/proc/self/clear_refs")
  before <- read("VmRSS")
  force(call)
  read("VmHWM") - before
}

if ("scale" %in% parts) {
  show_table(do.call(rbind, lapply(c(1000L, 10000L), function(p) {
    simulated <- continuous(2000, p, 3)
    # cor() takes minutes at this size with the reference BLAS.
    cor <- rank_pc(simulated$data, 1e-200)$search$gaussian$cor
    colnames(cor) <- names(simulated$data)
    memory <- megabytes_added(time <- seconds(graph <- gaussian_pc(cor, 2000), 0.3))
    cbind(p = p, seconds = time, `peak MB` = memory, compare_graphs(graph, simulated$dag))
  })), "gaussian_pc(), degree 3, n = 2,000")
}

if ("shapes" %in% parts) {
  set.seed(1)
  noise <- function(p) matrix(stats::rnorm(5000 * p), 5000)
  with_causes <- function(causes) cbind(causes, rowSums(causes) + stats::rnorm(5000))
  with_effects <- function(effects, cause = stats::rnorm(5000)) cbind(effects + cause, cause)
  plain <- continuous(5000, 200, 5)$data
  calls <- alist(
    `one cause of 30` = rank_pc(with_effects(noise(30))),
    `one cause of 100` = rank_pc(with_effects(noise(100))),
    `30 causes of one` = rank_pc(with_causes(noise(30))),
    `100 causes of one` = rank_pc(with_causes(noise(100))),
    `25 effects of a hidden cause` = rank_pc(with_effects(noise(25))[, 1:25]),
    `p = 200, scale-free, degree 4` = rank_pc(scale_free),
    `p = 200, degree 5` = rank_pc(plain),
    `the same, 30% missing` = rank_pc(gappy),
    `the same, Kendall` = rank_pc(plain, method = "kendall"),
    `the same, max_conditioning = 1` = rank_pc(plain, max_conditioning = 1)
  )
  scale_free <- continuous(5000, 200, 4, shape = "scale_free")$data
  gappy <- continuous(5000, 200, 5, missing = 0.3)$data
  times <- vapply(calls, function(call) seconds(suppressMessages(eval(call, globalenv())), 0.2), 0)
  show_table(data.frame(data = names(calls), seconds = times), "rank_pc(), 5,000 rows")
}

if ("results" %in% parts) {
  grDevices::pdf(NULL)
  show_table(do.call(rbind, lapply(c(50L, 1000L), function(p) {
    simulated <- continuous(2000, p, 3)
    graph <- rank_pc(simulated$data)
    calls <- alist(
      print = utils::capture.output(print(graph)), summary = summary(graph), plot = plot(graph),
      edge_table = edge_table(graph), separated_by = separated_by(graph, "x1", "x2"),
      compare_graphs = compare_graphs(graph, simulated$dag), as_amat = as_amat(graph),
      as_dot = as_dot(graph)
    )
    here <- environment()
    data.frame(p = p, lapply(calls, function(call) 1000 * seconds(eval(call, here), 0.1)))
  })), "Milliseconds on a graph of degree 3")
}

if ("kernels" %in% parts) {
  # Each rate counts the whole call, so the kernel's own is higher.
  rate <- function(work, call) work / seconds(eval(call, globalenv()), 0.5) / 1e9
  wide <- continuous(5000, 2000, 0)$data
  identity <- diag(5000)
  # No set separates a pair of these, and the sets of two are too few to be skipped.
  equal <- 0.5 + diag(0.5, 200)
  rates <- c(
    rate(5000 * 2000^2 / 2, quote(rank_pc(wide, 1e-20))),
    rate(5000 * choose(200, 2), quote(rank_pc(wide[1:200], method = "kendall"))),
    rate(1.5 * 8 * 5000^2, quote(gaussian_pc(identity, 1000))),
    rate(200 * 199 * choose(199, 2), quote(gaussian_pc(equal, 1e6, max_conditioning = 2))),
    rate(8 * 5000^2, quote(anyNA(identity)))
  )
  work <- c(
    "Spearman: multiply-adds", "Kendall: rows of pairs", "Matrix check and marginal tests: bytes",
    "Tests given two variables", "For scale, anyNA() on one thread: bytes"
  )
  show_table(data.frame(work = work, `billions per second` = rates, check.names = FALSE), "Kernels")
}
