# Time and peak memory beyond the data on the largest jobs, at a tenth of the size and at full size.
#   Rscript bench/scale.R [--jobs=tall_rules,...] [--shares=0.1,1]
# Each job has an R process of its own, so that none reuses memory that another has freed.

source("bench/common.R")
source("bench/measure.R")

# Factors, logicals, text and numbers in equal parts; the first five columns cause the outcome.
tall_table <- function(rows) {
  shared <- stats::runif(rows)
  data <- lapply(seq_len(49L), function(column) {
    x <- stats::runif(rows) + if (column %% 3L == 0L) shared else 0.5
    switch(column %% 4L + 1L,
      x,
      structure(as.integer(x * 3) + 1L, levels = letters[1:6], class = "factor"),
      x > 1.2,
      c("low", "middle", "high")[as.integer(x * 1.5) + 1L]
    )
  })
  names(data) <- paste0("x", seq_along(data))
  risk <- 0.2 * as.integer(data$x1) + 0.5 * data$x2 + (data$x3 == "high") + data$x4 - 0.4 * data$x6
  list2DF(c(data, list(y = stats::runif(rows) < stats::plogis(risk - 3))))
}

# Blocks of 500 variables with no edge between them, which are quick to simulate.
sparse_cor <- function(variables, rows) {
  data <- lapply(seq_len(variables %/% 500L), function(block) {
    simulate_copula(rows, 500L, degree = 3, binary = 0, ordinal = 0)$data
  })
  data <- unname(do.call(c, data))
  # cor() would take a minute.
  causalmine:::rank_correlations_cpp(data, FALSE, FALSE, causalmine:::runtime_options(2L))$cor
}

wide_search <- function(search) {
  function(share) {
    data <- simulate_copula(2000L, 500L * share, degree = 3)$data
    list(size = dim(data), run = function() search(data))
  }
}

jobs <- list(
  tall_rules = function(share) {
    data <- tall_table(1e7 * share)
    list(size = dim(data), run = function() car(y ~ ., data))
  },
  lung_rules = function(share) {
    data <- read_public_data("harvard_lung_156")
    data <- data[c(utils::head(setdiff(names(data), "class"), round(1543 * share)), "class")]
    list(size = dim(data), run = function() car(class ~ ., data))
  },
  tall_copula_pc = function(share) {
    data <- simulate_copula(2e5 * share, 50L, degree = 3)$data
    list(size = dim(data), run = function() copula_pc(data))
  },
  wide_copula_pc = wide_search(copula_pc),
  wide_copula_boss = wide_search(copula_boss),
  gaussian_pc = function(share) {
    cor <- sparse_cor(10000L * share, 1000L)
    list(size = dim(cor), run = function() gaussian_pc(cor, 1000L))
  }
)

if (setting("child", FALSE)) {
  set.seed(1)
  loadNamespace("igraph")
  job <- jobs[[setting("jobs", "")]](setting("shares", 1))
  cat(job$size, measure(job$run, budget = 0), "\n")
} else {
  runs <- expand.grid(share = setting("shares", c(0.1, 1)), job = setting("jobs", names(jobs)))
  figures <- Map(function(job, share) {
    arguments <- sprintf("bench/scale.R --child=TRUE --jobs=%s --shares=%s", job, share)
    scan(text = system2(file.path(R.home("bin"), "Rscript"), arguments, TRUE), quiet = TRUE)[1:4]
  }, as.character(runs$job), runs$share)
  figures <- do.call(rbind, unname(figures))
  show_table(title = "Scale, on 2 threads", data.frame(
    Job = runs$job, Rows = as.integer(figures[, 1L]), Columns = as.integer(figures[, 2L]),
    Seconds = figures[, 3L], `MB beyond the data` = figures[, 4L],
    check.names = FALSE
  ))
}
