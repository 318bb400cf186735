# Copula PC as published, for complete data: see published-sampler.cpp.

compile_published_sampler <- function() {
  core <- normalizePath("src")
  kernels <- c(
    "core/linalg/combinations.cpp", "core/linalg/cross_product.cpp",
    "core/random/truncated_normal.cpp", "core/runtime/context.cpp"
  )
  # The kernels come last, so that sourceCpp() sees one file and builds nothing inside src/.
  code <- c(readLines("bench/published-sampler.cpp"), sprintf("#include <%s>", kernels))
  old <- Sys.getenv("PKG_CPPFLAGS")
  on.exit(Sys.setenv(PKG_CPPFLAGS = old))
  Sys.setenv(PKG_CPPFLAGS = paste0("-w -I", shQuote(core)))
  compiled <- new.env()
  Rcpp::sourceCpp(code = paste(code, collapse = "\n"), env = compiled)
  compiled$published_sampler
}

# 1,000 sweeps with the first half dropped, and one effective sample size.
published_fit <- function(data, sampler) {
  ranks <- vapply(data, function(x) rank(xtfrm(x), ties.method = "max"), numeric(nrow(data)))
  levels <- lapply(data, function(x) {
    if (length(unique(x)) <= 20L) unname(split(seq_along(x) - 1L, x, drop = TRUE)) else list()
  })
  scores <- scale(stats::qnorm(ranks / (nrow(data) + 1)))
  draws <- vapply(sampler(scores, levels, 1000L)[501:1000], stats::cov2cor, diag(ncol(data)))
  cor <- rowMeans(draws, dims = 2L)
  variance <- rowMeans((draws - as.vector(cor))^2, dims = 2L)
  dimnames(cor) <- list(names(data), names(data))
  list(cor = (cor + t(cor)) / 2, n_eff = mean(((1 - cor^2)^2 / variance)[upper.tri(cor)]))
}

published_pc <- function(fit) {
  statistics <- list(C = fit$cor, n = fit$n_eff)
  pcalg::pc(statistics, pcalg::gaussCItest, alpha = 0.01, labels = colnames(fit$cor))
}
