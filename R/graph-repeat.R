# The search that `search` records, with its settings and knowledge, on `counts` copies of each row.
repeat_search <- function(search, frame, counts, threads) {
  on_correlations <- function(search) {
    function(x, ...) search(stats::cor(data.matrix(x), use = "pairwise.complete.obs"), nrow(x), ...)
  }
  # One run stands for a vote, since the rows are resampled already.
  run <- switch(search$method$name,
    "Copula BOSS" = copula_boss,
    "Copula FCI" = copula_fci,
    "Copula PC" = ,
    "Stable Copula PC" = copula_pc,
    "Rank PC" = rank_pc,
    "Gaussian PC" = on_correlations(gaussian_pc),
    "Gaussian FCI" = on_correlations(gaussian_fci)
  )
  settings <- search$method$settings
  settings[c("runs", "threshold")] <- NULL
  known <- search$knowledge
  arcs <- lapply(known[c("forbidden", "required")], function(arcs) {
    list2DF(renumber(arcs, known$names))
  })
  tiers <- if (!all(is.na(known$tiers))) {
    # An empty last tier keeps a single one from coming before all the rest.
    c(unname(split(known$names, known$tiers)), list(NULL))
  }
  rows <- if (grepl("Copula", search$method$name, fixed = TRUE)) {
    list(frame[counts > 0, , drop = FALSE], weights = counts[counts > 0])
  } else {
    list(frame[rep(seq_along(counts), counts), , drop = FALSE])
  }
  do.call(run, c(rows, list(tiers = tiers, threads = threads), arcs, settings))
}
