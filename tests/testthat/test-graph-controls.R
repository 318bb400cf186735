test_that("terms stand for the nodes of their columns, and other nodes are hidden", {
  dag <- arrows_from(
    c("u", "u", "z", "x", "m", "w", "time"), c("x", "z", "time", "m", "time", "status", "e")
  )
  columns <- c("x", "z", "m", "w", "e", "time", "status")
  terms <- list(x = quote(I(x > limit)), e = quote(e))
  answers <- graph_controls(dag, terms, quote(Surv(time, status)), columns)
  expect_setequal(answers$x$controls, c("z", "w"))
  expect_false(answers$e$identified)
  unmeasured <- graph_controls(dag, terms, quote(time), setdiff(columns, "z"))
  expect_identical(unmeasured$x$verdict, "unblocked")
  expect_error(graph_controls(dag, list(quote(x * z)), quote(time), columns), "one node")
  expect_error(graph_controls(dag, list(quote(v)), quote(time), c(columns, "v")), "about `v`")
})
