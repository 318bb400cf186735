jobs <- core_jobs()
expected <- run_jobs(jobs)

test_that("results are identical for any number of threads, on either back end", {
  expect_true(all(lengths(lapply(expected, `[[`, 1L)) > 0L))
  withr::local_options(causalmine.threads = 1L)
  expect_identical(run_jobs(jobs), expected)
  skip_on_cran()
  withr::local_options(causalmine.threads = 7L)
  expect_identical(run_jobs(jobs), expected)
  withr::local_envvar(RCPP_PARALLEL_BACKEND = "tinythread")
  expect_identical(run_jobs(jobs), expected)
})

test_that("every vector path gives the same answers, up to rounding and Monte Carlo error", {
  exact <- c("car", "paired", "gaussian_pc", "spearman", "kendall")
  for (simd in available_simd()) {
    withr::local_options(causalmine.simd = simd)
    expect_equal(run_jobs(jobs[exact]), expected[exact], tolerance = 1e-3)
    expect_lt(mean(abs(jobs$copula_fit()$cor - expected$copula_fit$cor), na.rm = TRUE), 0.02)
  }
  withr::local_options(causalmine.simd = "mmx")
  expect_error(jobs$car(), "causalmine.simd", class = "causalmine_bad_argument")
})

test_that("forked workers give the same results after the parent has used threads", {
  skip_without_processes()
  forked <- parallel::mclapply(jobs, function(job) essence(job()), mc.cores = 2L)
  expect_identical(forked, expected)
})

test_that("a cluster's and a future's workers give the same results", {
  skip_without_processes()
  skip_if_not_installed("future")
  withr::local_envvar(R_LIBS = paste(.libPaths(), collapse = .Platform$path.sep))
  cluster <- parallel::makePSOCKcluster(1L, master = "localhost")
  withr::defer(parallel::stopCluster(cluster))
  parallel::clusterCall(cluster, options, causalmine.simd = getOption("causalmine.simd"))
  expect_identical(lapply(parallel::parLapply(cluster, jobs, do.call, list()), essence), expected)

  previous <- future::plan(future::cluster, workers = cluster)
  withr::defer(future::plan(previous))
  graph <- future::value(future::future(jobs$copula_pc(), seed = NULL))
  expect_identical(essence(graph), expected$copula_pc)
})
