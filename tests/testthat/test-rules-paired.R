test_that("one run walks the lattice, and chooses controls and pairs, as the plain reading does", {
  borderline <- 0
  for (seed in 1:6) {
    set.seed(seed)
    data <- simulate_rules(400, 5, 2, pairs = 1, levels = 2:3, effect = c(2, 2.5))$data
    data$x1[1:20] <- NA
    data$nested <- data$x2 == data$x2[1L] | coin(400, 0.02)
    if (seed > 4) data$y <- ifelse(coin(400, 0.2), "maybe", as.character(data$y))
    expected <- reference_car(data[names(data) != "y"], data$y, "yes", 0.05, 3)
    found <- car_candidates(car(y ~ ., data, "paired", max_length = 3, runs = 1))
    found <- found[found$rhs == "y=yes" & found$verdict != "redundant", ]

    both <- found[match(intersect(expected$lhs, found$lhs), found$lhs), ]
    same <- expected[match(both$lhs, expected$lhs), ]
    expect_equal(!is.na(both$cohort_size), same$associated)
    expect_equal(both$cohort_size, 2 * same$pairs)
    for (row in head(which(same$associated), 4L)) {
      controls <- subset(car_controls(both, row), used)
      listed <- paste0(controls$variable, "=", controls$value, recycle0 = TRUE)
      expect_setequal(listed, strsplit(same$controls[row], ", ")[[1L]])
    }
    # The pairs are random, so a rule near the bar may go either way, and prune what extends it.
    differs <- (both$verdict == "raises the odds") != same$causal
    expect_true(all(abs(log(same$low[differs])) < 0.7))
    borderline <- borderline + sum(differs)
    extends_one <- function(lhs) {
      any(vapply(strsplit(both$lhs[differs], " & "), function(part) all(part %in% lhs), NA))
    }
    unshared <- setdiff(union(expected$lhs, found$lhs), both$lhs)
    expect_true(all(vapply(strsplit(unshared, " & "), extends_one, NA)))
  }
  expect_lt(borderline, 12)
})

test_that("pairs drawn from counts have the distribution of pairs drawn row by row", {
  set.seed(1)
  data <- data.frame(x = coin(200, 0.3), z = coin(200, 0.9))
  data$y <- coin(200, ifelse(data$x, 0.75, 0.4))
  rules <- car(y ~ x, data, "paired", controls = "z", runs = 1)
  ours <- replicate(300, {
    attr(rules, "search")$settings$key <- draw_key()
    car_test(rules, c(x = TRUE))$odds_ratio
  })
  literal <- replicate(300, {
    cases <- matrix(data$y[reference_pairs(data$x, cbind(data$z))], ncol = 2L)
    sum(cases[, 1L] & !cases[, 2L]) / max(1, sum(!cases[, 1L] & cases[, 2L]))
  })
  expect_gt(suppressWarnings(ks.test(ours, literal)$p.value), 0.001)
})

test_that("a rule needs a majority of the runs", {
  set.seed(1)
  data <- data.frame(x = rep(c(TRUE, FALSE), c(100, 500)))
  data$y <- rep(c(TRUE, FALSE, TRUE, FALSE), c(57, 43, 200, 300))
  # The chance that one run finds it: 100 of the unexposed are drawn, then paired.
  draws <- expand.grid(cases = 0:100, both = 0:57)
  significant <- mapply(
    function(n12, n21) reference_interval(n12, n21)[1L] > 1, 57 - draws$both,
    draws$cases - draws$both
  )
  once <- with(
    draws, sum((dhyper(cases, 200, 300, 100) * dhyper(both, 57, 43, cases))[significant])
  )
  for (runs in c(1, 3, 9)) {
    found <- replicate(250, "x=TRUE" %in% car(y ~ x, data, "paired", runs = runs)$lhs)
    chance <- pbinom(runs %/% 2, runs, once, lower.tail = FALSE)
    expect_gt(binom.test(sum(found), 250, chance)$p.value, 0.002)
  }
})

test_that("the seed fixes the pairs, whatever the threads", {
  set.seed(1)
  data <- simulate_rules(3000, 10, 4)$data
  mine <- function(threads) plain_rules(car(y ~ ., data, "paired", threads = threads))
  expect_identical(withr::with_seed(1, mine(1)), withr::with_seed(1, mine(2)))
  expect_false(identical(mine(2), mine(2)))
})

test_that("most of the paper's frequent rules on Adult are found", {
  adult <- read_public_data("adult")
  high <- c(
    paste0("education=", c("Doctorate", "Masters", "Bachelors", "Prof-school")),
    paste0(
      "occupation=",
      c("Exec-managerial", "Prof-specialty", "Protective-serv", "Tech-support", "Sales")
    ),
    paste0(
      "workclass=", c("Self-emp-inc", "Self-emp-not-inc", "Federal-gov", "State-gov", "Local-gov")
    ),
    "native-country=United-States"
  )
  low <- c(
    paste0(
      "education=",
      c("Some-college", "HS-grad", "12th", "11th", "10th", "9th", "7th-8th", "5th-6th")
    ),
    paste0("occupation=", c(
      "Handlers-cleaners", "Machine-op-inspct", "Adm-clerical", "Other-service", "Farming-fishing",
      "Transport-moving", "Craft-repair"
    )),
    "workclass=Private"
  )
  table_iv <- c(paste(high, "income=>50K"), paste(low, "income=<=50K"))
  expect_length(table_iv, 31L)
  set.seed(1)
  rules <- car(income ~ ., adult[vapply(adult, is.character, NA)], "paired", 0.01, 1)
  expect_gte(sum(table_iv %in% paste(rules$lhs, rules$rhs)), 24L)
})
