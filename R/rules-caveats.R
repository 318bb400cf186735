# What a reader of the rules must know beside them, in sentences.

word_controls <- function(search) {
  controls <- search$about$controls
  if (is.null(controls) || search$settings$method == "paired") {
    return(NULL)
  }
  if (!is.null(search$study$graph)) {
    return("Controls: each exposure's adjustment set in the graph; see car_controls().")
  }
  roles <- search$study$roles
  allowed <- setdiff(roles$name[roles$control != "never"], search$about$copies)
  unused <- length(intersect(setdiff(allowed, controls), names(search$about$variables)))
  paste0(
    "Controls: ", if (length(controls) == 0L) "none" else list_words(controls, 20L),
    if (unused > 0L) paste0("; ", unused, " more showed no sign of confounding"), "."
  )
}

word_caveats <- function(search) {
  about <- search$about
  tested <- about$tested
  alpha <- search$settings$alpha
  only_trend <- which(tested$p_adjusted <= alpha & tested$p_trend <= alpha & tested$rules == 0L)
  rare <- intersect(names(about$examined)[about$examined < 0.5], exposures_of(search))
  c(
    word_inseparable(about),
    sentence_on(
      unique(tested$variable[only_trend]), "No one bin stands out, but there is a trend in "
    ),
    word_left_by_graph(search), word_lost_rows(search),
    sentence_on(
      rare, "Hardly examined, since most values are too rare for `min_support`: ",
      ". Lower it, or group the values."
    )
  )
}

word_inseparable <- function(about) {
  tested <- about$tested
  groups <- Map(c, tested$variable, tested$doubles)[lengths(tested$doubles) > 0L]
  groups <- unique(lapply(groups, sort, method = "radix"))
  is_within <- function(group) sum(vapply(groups, function(other) all(group %in% other), NA)) > 1L
  vapply(utils::head(Filter(Negate(is_within), groups), 5L), function(group) {
    paste0(
      quote_names(group), " cannot be told apart: together they matter, but none does so ",
      "clearly beside the others. Keep one of them in the formula to see their joint effect."
    )
  }, "")
}

word_lost_rows <- function(search) {
  tested <- search$about$tested
  rows <- sum(search$about$class_total)
  given <- if (is.null(search$study$weights)) nrow(search$study$data) else sum(search$study$weights)
  kept <- tested$cohort_size / search$about$effective_total
  thin <- which(kept < 1 / 2 & lengths(tested$doubles) == 0L)
  thin <- thin[!duplicated(tested$variable[thin])]
  required <- unique(unlist(tested$required[thin]))
  shares <- sprintf("%s (%.0f%%)", tested$variable[thin], 100 * kept[thin])
  c(
    if (rows < 0.9 * given) {
      sprintf("%.0f%% of the rows lack %s.", 100 - 100 * rows / given, word_row_needs(search))
    },
    sentence_on(shares, "Cohorts hold under half of the rows for ", paste0(
      ". The others lack a match or a value",
      if (length(required) > 0L) {
        paste0(". Rows had to have ", list_words(required, 5L), "; recode NA if it means \"none\"")
      },
      ". See car_controls()."
    ))
  )
}

word_row_needs <- function(search) {
  paste0("an outcome", if (length(unlist(search$study$design)) > 0L) " or a place in the design")
}
