# The speed of gaussian_pc() and rank_pc() beside pcalg and Rfast.
#   Rscript bench/search-speed.R [--parts=targets,shapes] [--peers=FALSE]

source("bench/common.R")

parts <- setting("parts", c("targets", "shapes"))
with_peers <- setting("peers", TRUE)

continuous <- function(n, p, degree, ...) {
  set.seed(p)
  simulate_copula(n, p, degree, binary = 0, ordinal = 0, ...)$data
}

time_pcalg <- function(cor, n, ...) {
  if (!with_peers) {
    return(NA_real_)
  }
  loadNamespace("pcalg")
  seconds(pcalg::skeleton(
    list(C = cor, n = n), pcalg::gaussCItest, 0.01, colnames(cor),
    method = "stable.fast", numCores = 2L, ...
  ))
}

time_rfast <- function(data) {
  if (!with_peers) {
    return(NA_real_)
  }
  in_peer_r(function(data) {
    loadNamespace("Rfast")
    c(
      pearson = seconds(Rfast::pc.skel(data, "pearson", alpha = 0.01)),
      spearman = seconds(Rfast::pc.skel(data, "spearman", alpha = 0.01))
    )
  }, as.matrix(data))
}

compare <- function(label, data) {
  cor <- stats::cor(data)
  n <- nrow(data)
  standard <- seconds(gaussian_pc(cor, n, colliders = "standard"), 0.5)
  rank <- seconds(rank_pc(data), 0.5)
  pcalg <- time_pcalg(cor, n)
  # Against the faster of Rfast's two methods.
  rfast <- min(time_rfast(data))
  data.frame(
    data = label, `standard, s` = standard, `majority, s` = seconds(gaussian_pc(cor, n), 0.3),
    `pcalg, s` = pcalg, `pcalg / standard` = pcalg / standard, `rank_pc, s` = rank,
    `Rfast, s` = rfast, `Rfast / rank_pc` = rfast / rank,
    check.names = FALSE
  )
}

if ("targets" %in% parts) {
  show_table(rbind(
    compare("p = 200, degree 5", continuous(5000, 200, 5)),
    compare("p = 1,000, degree 3", continuous(5000, 1000, 3))
  ), "5,000 rows")
}

if ("shapes" %in% parts) {
  star <- continuous(5000, 17, 0)
  star[-1L] <- star[-1L] + star[[1L]]
  show_table(rbind(
    compare("p = 10, n = 500", continuous(500, 10, 2)),
    compare("p = 50, degree 5, n = 2,000", continuous(2000, 50, 5)),
    compare("p = 50, degree 10, n = 20,000", continuous(20000, 50, 10, weights = c(0.1, 0.5))),
    compare("p = 500, n = 100", continuous(100, 500, 2)),
    compare("a hub of 16, n = 5,000", star)
  ), "Other shapes")
}
