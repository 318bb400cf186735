test_that("codes for no answer are pointed out, and kept", {
  set.seed(1)
  measured <- list(rnorm(500L, 50, 10), round(rnorm(500L, 120, 15)), rlnorm(500L), rpois(500L, 3))
  for (x in measured) {
    for (code in c(-99, 999, -9, 9999)) {
      coded <- replace(x, seq_len(sample(10:50, 1L)), code)
      expect_equal(read_with_alert(coded, paste(code, "stood apart.*NA"))$values, coded)
    }
    expect_silent(read_one(x))
  }
  read_with_alert(c(rep(1:5, 40L), 9, 9, 9, 9), "9 stood apart")
  read_with_alert(as.character(c(rep(1:5, 40L), 9, 9)), "9 stood apart")
  read_with_alert(c(rep(1:5, 40L), 8, 9, 9), "8 and 9 stood apart")
  read_with_alert(c(1000 * 0:50, -99, -99), "-99 stood apart")
  for (x in list(0:9, 1:99, -1:1, c(-1, 1), -9:9, c(0, 3, 6, 9), -1:5)) {
    expect_silent(read_one(rep(x, 5L)))
  }
})

test_that("text that has an order or a unit is pointed out", {
  scales <- list(
    c("Disagree", "Neutral", "Agree"), c("10-19", "20-29", "30+"), sprintf("2020-%02d", 1:6),
    c("Never", "Sometimes", "Often", "Don't know"), c("None", 1:5), c("0", "1", "2", "3+")
  )
  for (x in scales) {
    expect_identical(read_with_alert(x, "unordered.*ordered\\(")$type, "unordered")
    read_with_alert(factor(x), "unordered")
    expect_silent(read_one(ordered(x[1:3], x[1:3])))
  }
  read_with_alert(paste(rep(50:90, 3L), "kg"), "unit, such as \"50 kg\".*parse_number")
  read_with_alert(factor(paste0(rep(50:90, 3L), "kg")), "unit")
  expect_silent(read_one(c("1st", "2nd", "3rd", "Crew")))
})

test_that("text that loses something as a number is pointed out", {
  expect_identical(read_with_alert(c("None", 1:15), "by 0")$values, c(NA, 1:15 + 0))
  codes <- c("250.1", "250.10", paste0(401:430, ".9"))
  read_with_alert(codes, "\"250.1\" and \"250.10\" were read as one number.*factor")
  expect_length(expect_silent(read_one(factor(codes)))$levels, 32L)
  read_with_alert(c("760", "1.240"), "\"1.240\".*thousands")
  expect_silent(read_one(c("0.760", "1.240")))
})

test_that("a refusal among ordered answers is pointed out", {
  answers <- c("Bad", "So-so", "Fine", "Refused")
  read_with_alert(ordered(answers, answers), "\"Refused\" was ranked.*NA")
})

test_that("labelled weights count by their values", {
  weights <- structure(c(10, 5), labels = c(few = 5, many = 10), class = "haven_labelled")
  expect_identical(read_weights(weights, 2L), c(10, 5))
  expect_identical(read_sampling_weights(list(w = weights)), c(10, 5))
  attr(weights, "na_values") <- 10
  expect_error(read_weights(weights, 2L), "missing", class = "causalmine_bad_weights")
})

test_that("a correlation matrix is refused as data", {
  for (x in list(cor(mtcars), cov(mtcars), as.data.frame(cor(mtcars)))) {
    expect_error(copula_boss(x), "gaussian_pc", class = "causalmine_bad_data")
  }
})

test_that("rows that are not one independent case each are pointed out", {
  says <- function(call, pattern) expect_message(call, pattern, class = "causalmine_rows")
  cells <- as.data.frame(Titanic)
  says(causal_effect(Survived ~ Sex, cells, controls = "Class"), "`Freq`.*`weights`")
  says(car(Survived ~ Sex, cells), "`Freq`.*`weights`")
  says(copula_pc(cells), "`Freq`.*`weights`")
  expect_silent(copula_pc(cells, weights = "Freq"))
  says(inform_of_rows(stats::setNames(cells, c(names(cells)[1:4], "n"))), "`n`.*`weights`")
  says(rank_pc(EuStockMarkets), "time series in `data`.*diff")

  set.seed(1)
  visits <- data.frame(id = rep(1:50, 4L), x = rnorm(200L) > 0, y = rnorm(200L) > 0)
  says(causal_effect(y ~ x, visits, controls = character()), "`id`.*cluster = \"id\"")
  expect_silent(causal_effect(y ~ x, visits, controls = character(), cluster = "id"))
  says(rank_pc(cbind(.imp = rep(1:4, each = 50L), visits[-1L])), "`.imp`.*incomplete data")
})

test_that("baskets are read alike in every form", {
  set.seed(1)
  baskets <- replicate(200L, sample(letters[1:6], sample(2:3, 1L)), simplify = FALSE)
  ticks <- t(vapply(baskets, function(x) letters[1:6] %in% x, logical(6L)))
  colnames(ticks) <- letters[1:6]
  same <- function(data) expect_identical(as_data_table(data)$frame, as.data.frame(ticks))
  same(baskets)
  same(lapply(baskets, factor))
  pairs <- data.frame(order_id = rep(seq_along(baskets), lengths(baskets)), item = unlist(baskets))
  expect_message(same(pairs), "`order_id`.*basket", class = "causalmine_baskets")
  same(split(pairs$item, pairs$order_id))
  expect_s3_class(car(a ~ ., baskets), "data.frame")

  slots <- as.data.frame(t(vapply(baskets, `[`, character(3L), 1:3)))
  expect_message(inform_of_rows(slots), "`V1`.*asplit", class = "causalmine_rows")
  same(asplit(as.matrix(slots), 1L))
  for (tick in list(c("x", ""), c(1, NA), c(TRUE, NA))) read_with_alert(tick, "blank means no")
  expect_refused(baskets, "pass the list itself")
  expect_error(as_data_table(as.list(mtcars)), "as.data.frame", class = "causalmine_bad_argument")
  expect_error(as_data_table(as.list(1:40000)), "rare items", class = "causalmine_limit")
  skip_if_not_installed("Matrix")
  same(Matrix::Matrix(ticks, sparse = TRUE))
})

test_that("native text is read in the locale's encoding", {
  skip_on_cran()
  skip_if(!nzchar(Sys.which("localedef")) || !dir.exists("/usr/share/i18n"), "no localedef")
  withr::local_envvar(LOCPATH = withr::local_tempdir())
  words <- c("ISO-8859-2" = "\u0142\u00f3d\u017a", CP1251 = "\u0434\u0430", "EUC-JP" = "\u732b")
  for (encoding in names(words)) {
    locale <- paste0("xx.", encoding)
    path <- file.path(Sys.getenv("LOCPATH"), locale)
    system2("localedef", c("-c -i POSIX -f", encoding, path), stdout = FALSE, stderr = FALSE)
    native <- rawToChar(iconv(words[[encoding]], "UTF-8", encoding, toRaw = TRUE)[[1L]])
    read <- withr::with_locale(c(LC_CTYPE = locale), {
      c(read_one(c("a", native))$levels, as_utf8(all.vars(as_symbol(words[[encoding]]))))
    })
    expect_identical(read, c("a", words[[encoding]], words[[encoding]]))
  }
})

test_that("the data sets of base R, MASS and survival are quiet, unless there is cause", {
  skip_if_not_installed("MASS")
  skip_if_not_installed("survival")
  said <- list()
  for (package in c("datasets", "MASS", "survival")) {
    sets <- asNamespace(package)$.__NAMESPACE__.$lazydata
    for (name in Filter(function(name) is.data.frame(sets[[name]]), ls(sets))) {
      withCallingHandlers(
        {
          frame <- as_data_table(sets[[name]])$frame
          inform_of_rows(frame)
          read_columns(Filter(function(x) NCOL(x) == 1L, frame), 2L)
        },
        causalmine_message = function(message) {
          said[[name]] <<- conditionMessage(message)
          invokeRestart("muffleMessage")
        }
      )
    }
  }
  # Repeated measures, tables of counts, a time series, and a level "N/A".
  repeated <- grepl("^Values repeat in `(id|(Individual )?ID|case.id|[Ss]ubject)`", said)
  expect_true(all(c("sleep", "epil", "cgd") %in% names(said)[repeated]))
  expect_setequal(names(said)[!repeated], c("eagles", "housing", "freeny", "OME"))
})
