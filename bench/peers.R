# The seconds that peers take, or NA where a peer is not installed.

# For each length, the associations alone, at the global support that equals the local support of
# the rarest class. Numbers are cut as arules cuts them.
arules_seconds <- function(data, outcome, min_support, lengths) {
  in_peer_r(function(data, outcome, min_support, lengths) {
    if (!suppressMessages(require("arules", quietly = TRUE))) {
      return(rep(NA_real_, length(lengths)))
    }
    support <- min_support * min(table(data[[outcome]])) / nrow(data)
    mine <- function(length) {
      data[] <- lapply(data, function(x) if (is.numeric(x)) x else as.factor(x))
      arules::apriori(
        arules::transactions(data),
        parameter = list(support = support, confidence = 0, maxlen = length + 1, maxtime = 0),
        appearance = list(rhs = paste0(outcome, "=", levels(data[[outcome]]))),
        control = list(verbose = FALSE)
      )
    }
    vapply(lengths, function(length) seconds(suppressWarnings(mine(length)), 0.3), 0)
  }, data, outcome, min_support, lengths)
}

pcalg_skeleton_seconds <- function(cor, n) {
  if (!requireNamespace("pcalg", quietly = TRUE)) {
    return(NA_real_)
  }
  seconds(budget = 0.3, pcalg::skeleton(
    list(C = cor, n = n), pcalg::gaussCItest, 0.01, colnames(cor),
    method = "stable.fast", numCores = 2L
  ))
}

# The skeleton alone, by the faster of its Pearson and Spearman methods, or NA after 20 seconds.
rfast_skeleton_seconds <- function(numbers) {
  in_peer_r(function(numbers) {
    if (!requireNamespace("Rfast", quietly = TRUE)) {
      return(NA_real_)
    }
    min(vapply(c("pearson", "spearman"), function(method) {
      seconds(Rfast::pc.skel(numbers, method, alpha = 0.01), 0.3)
    }, 0))
  }, numbers, timeout = 20)
}

# 1,000 sweeps, scaled from the difference between two short runs.
sbgcop_seconds <- function(data) {
  if (!requireNamespace("sbgcop", quietly = TRUE)) {
    return(NA_real_)
  }
  data <- data.matrix(data)
  run <- function(sweeps) {
    seconds(sbgcop::sbgcop.mcmc(data, nsamp = sweeps, odens = 1, verb = FALSE), budget = 0.05)
  }
  start <- run(2L)
  start + (run(12L) - start) * 100
}
