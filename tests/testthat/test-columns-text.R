test_that("stray spaces and blanks give the clean column", {
  messy <- c(" a", "a\t", "\u00a0b ", "\ufeffb", "", "  ", NA, "a b")
  clean <- c("a", "a", "b", "b", NA, NA, NA, "a b")
  expect_identical(labels_of(expect_silent(read_one(messy))), clean)
  expect_identical(labels_of(read_one(factor(messy))), clean)
  expect_identical(labels_of(read_one(addNA(factor(clean)))), clean)
})

test_that("spellings that differ in case take the most frequent", {
  messy <- c("yes", "Yes", "Yes", "YES", "no", "NO", "no")
  clean <- rep(c("Yes", "no"), 4:3)
  expect_identical(labels_of(read_with_alert(messy, "\"YES\".* merged")), clean)
  expect_identical(labels_of(read_with_alert(factor(messy), "merged")), clean)
  expect_identical(read_with_alert(c("M", "m", "F", "f"), "merged")$levels, c("F", "M"))
  expect_length(read_with_alert(c("\u00c9t\u00e9", "\u00e9T\u00c9"), "merged")$levels, 1L)
  weighted <- suppressMessages(read_one(c("Yes", "yes", "Yes"), weights = c(1, 5, 1)))
  expect_identical(weighted$levels, "yes")
})

test_that("spellings that look alike are merged or pointed out", {
  alike <- c("New York", "New York", "New  York", "New\u00a0York.", "\uff2e\uff45w York")
  expect_identical(read_with_alert(alike, "merged")$levels, "New York")
  expect_length(read_with_alert(c("Z\u00fcrich", "Zu\u0308rich", "Bern"), "accents")$levels, 3L)
})

test_that("short codes that differ in case are kept apart", {
  expect_identical(read_with_alert(c("aa", "Aa", "AA"), "kept apart")$levels, c("AA", "Aa", "aa"))
  expect_length(read_with_alert(c("AaBb", "AABB", "aabb"), "kept apart")$levels, 3L)
})

test_that("a word that may mean missing stays a category, with a message", {
  expect_identical(read_with_alert(c("a", "?"), "\"[?]\" was read as a cat")$levels, c("?", "a"))
  expect_length(expect_silent(read_one(c("NA", "+", "-")))$levels, 3L)
  expect_identical(read_with_alert(c(" a", " NA"), "read as missing")$levels, "a")
})

test_that("one word in several encodings is one level, in any locale", {
  word <- "caf\u00e9"
  undeclared <- rawToChar(charToRaw(word))
  text <- c(word, iconv(word, "UTF-8", "latin1"), paste0(undeclared, " "), "\u732b", "Z")
  expected <- c("Z", word, "\u732b")
  expect_identical(read_one(text)$levels, expected)
  withr::local_locale(LC_CTYPE = "C", LC_COLLATE = "C")
  expect_identical(read_one(text)$levels, expected)
  expect_identical(names(as_data_table(setNames(data.frame(1), undeclared))$frame), word)
})

test_that("bytes in an undeclared encoding are refused with the remedy", {
  skip_if(l10n_info()[["Latin-1"]])
  bytes <- rawToChar(as.raw(c(0x63, 0xe9)))
  expect_refused(c("a", bytes), "c<e9>.*fileEncoding")
  expect_error(as_data_table(setNames(data.frame(1), bytes)), class = "causalmine_bad_encoding")
})
