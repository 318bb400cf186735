library(testthat)
library(causalmine)

test_check("causalmine")
