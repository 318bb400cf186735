# What the searches on a copula fit share.

# Checks the knowledge first, so that a mistake in it costs no sampling.
copula_problem <- function(x, tiers, forbidden, required, threads, ...) {
  if (inherits(x, "copula_fit")) {
    check_dots_empty(...)
    fit <- check_fit(x)
    knowledge <- check_knowledge(tiers, forbidden, required, fit$variables$name)
  } else {
    frame <- frame_of_rows(x, "x")
    knowledge <- check_knowledge(tiers, forbidden, required, names(frame))
    fit <- copula_fit(frame, threads = threads, ...)
  }
  list(fit = fit, model = fit$model, knowledge = knowledge, threads = threads)
}

check_votes <- function(runs, threshold) {
  list(draws = check_count(runs, max = 10000L), threshold = check_number(threshold, 0, 1))
}

# `search` is one of the bindings in src/bind_copula_search.cpp.
search_copula <- function(search, problem, options, method, votes = NULL) {
  variables <- problem$fit$variables
  no_votes <- list(draws = 0L, threshold = 0, key = 0)
  request <- list(
    knowledge = knowledge_for(problem$knowledge, searched_names(variables)),
    votes = if (is.null(votes)) no_votes else c(votes, key = draw_key())
  )
  result <- search(problem$model, options, request, runtime_options(problem$threads))
  new_causal_graph(result, variables, problem$knowledge, with_votes(method, votes))
}

# Puts the fit before the description of a search, which may not use the fit's `readings`.
with_fit <- function(method, fit, readings = TRUE) {
  if (!readings) {
    fit$variables$acts_by <- NA_character_
  }
  method$rows <- fit$n
  method$description <- c(describe_fit(fit), method$description)
  method$assumptions <- copula_assumptions(fit)
  method
}

with_votes <- function(method, votes) {
  if (!is.null(votes)) {
    method$settings <- c(method$settings, runs = votes$draws, threshold = votes$threshold)
    method$description <- c(method$description, paste0(
      "The search was repeated on ", count_of(votes$draws, "posterior draw"), ", and the edges ",
      "found in more than ", format(100 * votes$threshold), "% of them were kept."
    ))
  }
  method
}
