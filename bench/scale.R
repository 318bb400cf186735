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
sparse_normals <- function(variables, rows) {
  blocks <- replicate(variables %/% 500L, simplify = FALSE, {
    simulate_copula(rows, 500L, degree = 3, binary = 0, ordinal = 0)
  })
  data <- unname(do.call(c, lapply(blocks, `[[`, "data")))
  dags <- lapply(blocks, function(block) igraph::delete_vertex_attr(block$dag, "name"))
  dag <- igraph::set_vertex_attr(
    igraph::disjoint_union(dags), "name",
    value = paste0("V", seq_len(variables))
  )
  # cor() would take a minute.
  runtime <- causalmine:::runtime_options(2L)
  list(cor = causalmine:::rank_correlations_cpp(data, FALSE, FALSE, runtime)$cor, dag = dag)
}

copula_job <- function(search, rows, columns) {
  simulated <- simulate_copula(rows, columns, degree = 3)
  list(size = c(rows, columns), dag = simulated$dag, run = function() search(simulated$data))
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
  tall_copula_pc = function(share) copula_job(copula_pc, 2e5 * share, 50L),
  wide_copula_pc = function(share) copula_job(copula_pc, 2000L, 500L * share),
  wide_copula_boss = function(share) copula_job(copula_boss, 2000L, 500L * share),
  gaussian_pc = function(share) {
    model <- sparse_normals(10000L * share, 1000L)
    list(
      size = c(1000L, ncol(model$cor)), dag = model$dag,
      run = function() gaussian_pc(model$cor, 1000L)
    )
  }
)

if (setting("child", FALSE)) {
  set.seed(1)
  invisible(loadNamespace("igraph"))
  job <- jobs[[setting("jobs", "")]](setting("shares", 1))
  result <- NULL
  figures <- measure(function() result <<- job$run(), budget = 0)
  errors <- if (!is.null(job$dag)) c(igraph::ecount(job$dag), compare_graphs(result, job$dag)$shd)
  cat(job$size, figures, errors, "\n")
} else {
  runs <- expand.grid(share = setting("shares", c(0.1, 1)), job = setting("jobs", names(jobs)))
  figures <- Map(function(job, share) {
    arguments <- sprintf("bench/scale.R --child=TRUE --jobs=%s --shares=%s", job, share)
    scan(text = system2(file.path(R.home("bin"), "Rscript"), arguments, TRUE), quiet = TRUE)[1:6]
  }, as.character(runs$job), runs$share)
  figures <- do.call(rbind, unname(figures))
  show_table(title = "Scale, on 2 threads", data.frame(
    Job = runs$job, Rows = as.integer(figures[, 1L]), Columns = as.integer(figures[, 2L]),
    Seconds = figures[, 3L], `MB beyond the data` = figures[, 4L],
    `True edges` = as.integer(figures[, 5L]), SHD = as.integer(figures[, 6L]),
    check.names = FALSE
  ))
}
