labelled <- function(codes, ...) {
  structure(codes, labels = c(...), class = c("haven_labelled", "vctrs_vctr", typeof(codes)))
}

test_that("labels become levels, in the order of their codes", {
  column <- expect_silent(read_one(labelled(c(2, 1, NA, 2), Yes = 1, No = 2, Never = 3)))
  expect_identical(column$levels, c("Yes", "No"))
  expect_identical(column$values, c(2L, 1L, NA, 2L))
  expect_identical(labels_of(read_one(labelled(c("f", "x"), Female = "f"))), c("Female", "x"))
  twins <- labelled(1:2, Other = 1L, Other = 2L)
  expect_identical(read_one(twins)$levels, c("Other (1)", "Other (2)"))
})

test_that("a scale with labels at its ends is numbers", {
  column <- read_with_alert(labelled(c(-1, 0, 1), Against = -1, For = 1), "-1 \"Against\"")
  expect_identical(column$values, c(-1, 0, 1))
})

test_that("labels that say there is no answer are missing, if their codes lie outside", {
  ages <- labelled(c(30, 98, 45, -1), "Don't know" = 98, NAP = -1)
  expect_identical(read_with_alert(ages, "Read as missing")$values, c(30, NA, 45, NA))
  expect_length(expect_silent(read_one(labelled(1:3, EU = 1L, "NA" = 2L, SA = 3L)))$levels, 3L)
  expect_length(expect_silent(read_one(labelled(1:2, Accepted = 1L, Refused = 2L)))$levels, 2L)
})

test_that("an SPSS file reads the same with and without its declared missing codes", {
  skip_if_not_installed("haven")
  ranged <- haven::labelled_spss(c(1, 2, 97, 99), na_range = c(90, Inf))
  expect_identical(read_one(ranged)$values, c(1, 2, NA, NA))

  path <- public_data_path("gss_studentware.sav")
  read <- function(user_na) {
    columns <- read_columns(as_data_table(haven::read_sav(path, user_na = user_na))$frame, 2L)
    lapply(columns, `[`, c("type", "values", "levels"))
  }
  columns <- NULL
  expect_message(columns <- read(TRUE), "`health`: .*unordered")
  expect_identical(columns, suppressMessages(read(FALSE)))
  expect_identical(columns$race$levels, c("White", "Black"))
  expect_identical(range(columns$age$values, na.rm = TRUE), c(18, 89))
})

test_that("a Stata file's codes for no answer are not read as measurements", {
  skip_if_not_installed("haven")
  gss <- as_data_table(haven::read_dta(public_data_path("gss_internet.dta")))$frame
  columns <- NULL
  expect_message(columns <- read_columns(gss, 2L), "`age`: Read as missing: 99 \"NA\"")
  ranges <- vapply(
    columns[c("age", "speduc", "emailhrs", "incomdol")],
    function(column) range(column$values, na.rm = TRUE), numeric(2L)
  )
  expect_identical(unname(ranges), cbind(c(18, 89), c(2, 20), c(0, 60), c(500, 110000)))
  expect_identical(columns$hapmar$levels, c("VERY HAPPY", "PRETTY HAPPY", "NOT TOO HAPPY"))
  expect_identical(columns$vote96$levels, c("VOTED", "DID NOT VOTE", "INELIGIBLE"))
})
