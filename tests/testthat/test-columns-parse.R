test_that("numbers that arrived as text are numbers", {
  numbers <- function(...) expect_silent(read_one(c(...)))$values
  expect_identical(numbers("10", " 9", "-1.5e2", ".5", "", NA), c(10, 9, -150, 0.5, NA, NA))
  expect_identical(numbers("2", "n/a", "?", "NA", "#DIV/0!", "."), c(2, rep(NA, 5L)))
  expect_identical(numbers("1,234.5", "12", "1,000"), c(1234.5, 12, 1000))
  expect_identical(numbers("1 234", "1'000'000", "\u{2212}3"), c(1234, 1e6, -3))
  expect_identical(numbers("$1.50", "-$2"), c(1.5, -2))
  expect_identical(numbers("5%", "7.5 %"), c(5, 7.5))
  expect_identical(numbers("\uff14\uff12\uff0e\uff15", "3"), c(42.5, 3))
})

test_that("decimal commas are read where nothing else fits", {
  expect_identical(read_with_alert(c("1,5", "2", "1.234,25"), "commas")$values, c(1.5, 2, 1234.25))
  expect_identical(read_with_alert(c("0,125", "1,250"), "commas")$values, c(0.125, 1.25))
  expect_refused(c("1,234", "12"), "decimals or thousands")
  expect_refused(c(1:20, "1,5", "2.5"), "mixes decimal marks")
})

test_that("a few words among many numbers are refused, and codes stay categories", {
  expect_refused(c(1:30, "<5"), "also \"<5\".*categories.$")
  expect_refused(c("age", 1:30), "also \"age\".*header")
  for (codes in list(c("0", "1", "2", "3+"), c("01234", "98765"), "#DIV/0!", "12345678901234567")) {
    expect_identical(labels_of(suppressMessages(read_one(codes))), codes)
  }
})

test_that("a factor stays categories unless it is plainly measurements", {
  expect_identical(read_one(factor(rep(1:50, 3L)))$type, "unordered")
  expect_identical(read_one(factor(c(0.5, 1, 2)))$type, "unordered")
  sizes <- factor(sub(".", ",", 1:30 / 4, fixed = TRUE))
  expect_identical(read_with_alert(sizes, "measurements")$values, 1:30 / 4)
})

test_that("dates and times that arrived as text equal the typed ones", {
  same <- function(text, typed) {
    parts <- c("type", "source", "values", "units")
    expect_identical(read_one(text)[parts], read_one(typed)[parts])
  }
  days <- as.Date(c("2024-02-13", NA, "1999-01-02"))
  for (format in c("%Y-%m-%d", "%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y")) {
    same(format(days, format), days)
  }
  same(c("13 Feb 2024", NA, "2-JAN-1999"), days)
  same(c("February 13, 2024", NA, "Jan. 2 1999"), days)
  times <- .POSIXct(1.7e9 + 4000 * (0:11), "UTC")
  same(format(times, "%Y-%m-%dT%H:%M:%SZ"), times)
  clock <- .difftime(as.double(times) %% 86400, "secs", c("hms", "difftime"))
  same(format(times, "%H:%M:%S"), clock)
})

test_that("dates that could be misread are refused", {
  expect_refused(c("01/02/2024", "03/04/2024"), "\"01/02/2024\" may put the day or the month")
  expect_refused(c("2024-01-01", "2024-02-30"), "\"2024-02-30\" is no date")
  expect_refused(paste0("1/", 1:12, "/24"), "could be misread")
  expect_refused(paste0(1:12, "-Mai-2024"), "could be misread")
})
