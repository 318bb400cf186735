# From the core's estimates to a row for each contrast and measure, by the delta method.
#
# A contrast is a list of `arm` (NA for a slope), `measures` and, for its E-value, `basis` and
# `outcome` as as_risk_ratio() takes them. Each of the named `measures` is a value followed by its
# gradient in the estimates. Ratios are logs until on_own_scale().

ratio_measures <- c("ratio", "odds_ratio", "hazard_ratio")

# The k-th estimate, with its gradient.
estimate_at <- function(estimates, k) c(estimates$values[k], seq_along(estimates$values) == k)

log_of <- function(x) c(log(max(0, x[1L])), x[-1L] / x[1L])

product_of <- function(x, y) c(x[1L] * y[1L], x[1L] * y[-1L] + y[1L] * x[-1L])

complement_of <- function(x) c(1 - x[1L], -x[-1L])

# Clayton's (1974) common odds ratio over the cuts, from the shares above each in two arms.
log_odds_ratio <- function(own, reference) {
  pairs <- function(a, b) Reduce(`+`, Map(product_of, a, lapply(b, complement_of)))
  log_of(pairs(own, reference)) - log_of(pairs(reference, own))
}

marginal_contrasts <- function(estimates, request, study) {
  arms <- length(study$exposure$levels)
  type <- study$outcome$type
  cuts <- max(1L, length(study$outcome$levels) - 1L)
  arm_of_row <- study$exposure$values
  # Where an arm's outcome is always 0, or always happens, the fit only comes near to that.
  seen <- as.vector(rowsum(as.double(study$outcome$values), arm_of_row)) / tabulate(arm_of_row)
  if (type %in% c("binary", "count")) {
    is_edge <- seen == 0 | (seen == 1 & type == "binary")
    estimates$values[is_edge] <- seen[is_edge]
  }
  parts <- lapply(seq_len(arms), function(arm) {
    lapply(arm + arms * (seq_len(cuts) - 1L), estimate_at, estimates = estimates)
  })
  means <- lapply(parts, Reduce, f = `+`)
  contrasts <- lapply(seq_len(arms)[-1L], function(arm) {
    difference <- means[[arm]] - means[[1L]]
    ratio <- log_of(means[[arm]]) - log_of(means[[1L]])
    odds_ratio <- log_odds_ratio(parts[[arm]], parts[[1L]])
    measures <- switch(type,
      binary = list(difference = difference, ratio = ratio, odds_ratio = odds_ratio),
      count = list(difference = difference, ratio = ratio),
      ordered = list(difference = difference, odds_ratio = odds_ratio),
      survival = list(
        hazard_ratio = estimate_at(estimates, arms + arm - 1L) +
          c(log(sign(seen[arm]) / sign(seen[1L])), numeric(length(estimates$values))),
        difference = difference
      ),
      list(difference = difference)
    )
    basis <- c(
      binary = "ratio", count = "ratio", ordered = "odds_ratio", survival = "hazard_ratio",
      number = "difference"
    )[[request$type]]
    list(
      arm = arm, measures = measures, basis = basis, outcome = e_value_scale(basis, request),
      # Ordered classes count from 1.
      means = c(means[[arm]][1L], means[[1L]][1L]) + (type == "ordered")
    )
  })
  c(contrasts, trend_contrast(contrasts, study))
}

e_value_scale <- function(measure, request) {
  if (request$type == "ordered" && measure == "odds_ratio") {
    return(0.5)
  }
  request$moments[[if (measure == "difference") "sd" else "mean"]]
}

coefficient_measure <- function(request) {
  in_sets <- length(request$sets) > 0L
  switch(request$type,
    survival = "hazard_ratio",
    binary = if (in_sets) "odds_ratio" else "difference",
    count = if (in_sets) "ratio" else "difference",
    "difference"
  )
}

per_unit <- function(value, measure) {
  measures <- stats::setNames(list(value), if (measure == "difference") "slope" else measure)
  list(list(arm = NA_integer_, measures = measures))
}

conditional_contrasts <- function(estimates, request, study) {
  measure <- coefficient_measure(request)
  if (is.null(study$exposure$levels)) {
    return(per_unit(estimate_at(estimates, 1L) / request$unit, measure))
  }
  contrasts <- lapply(seq_along(estimates$values), function(k) {
    list(
      arm = k + 1L, measures = stats::setNames(list(estimate_at(estimates, k)), measure),
      basis = measure, outcome = e_value_scale(measure, request)
    )
  })
  c(contrasts, trend_contrast(contrasts, study))
}

# The slope of the first measure on the levels' ranks, with each level weighted by its size.
trend_contrast <- function(contrasts, study) {
  ranks <- study$exposure$ranks
  if (is.null(ranks)) {
    return(NULL)
  }
  size <- as.vector(rowsum(study$frequency, study$exposure$values))
  centred <- ranks - stats::weighted.mean(ranks, size)
  shares <- (size * centred / sum(size * centred^2))[-1L]
  terms <- Map(function(contrast, share) share * contrast$measures[[1L]], contrasts, shares)
  per_unit(Reduce(`+`, terms), names(contrasts[[1L]]$measures)[1L])
}

# `gradients` has a row for each value. The degrees of freedom are Barnard and Rubin's (1999).
infer_rows <- function(values, gradients, degrees, estimates) {
  form <- function(covariance) pmax(0, rowSums((gradients %*% covariance) * gradients))
  variance <- form(estimates$covariance)
  if (estimates$imputations > 1L) {
    share <- form(estimates$between) / pmax(variance, .Machine$double.xmin)
    degrees <- pmax(1, 1 / (share^2 / (estimates$imputations - 1L) + 1 / (degrees * (1 - share))))
  }
  list(estimate = values, std_error = ifelse(is.finite(values), sqrt(variance), NA), df = degrees)
}

# `rows` has `estimate`, `std_error` and `df`, with ratios as logs.
on_own_scale <- function(rows, measure, conf_level) {
  margin <- stats::qt((1 + conf_level) / 2, rows$df) * rows$std_error
  is_ratio <- rep_len(measure %in% ratio_measures, length(margin))
  own <- function(x) ifelse(is_ratio, exp(x), x)
  list(
    estimate = own(rows$estimate), std_error = rows$std_error,
    conf_low = own(rows$estimate - margin), conf_high = own(rows$estimate + margin),
    p_value = 2 * stats::pt(-abs(rows$estimate / rows$std_error), rows$df), df = rows$df
  )
}

effect_table <- function(contrasts, estimates, study, conf_level) {
  exposure <- study$exposure
  has_levels <- !is.null(exposure$levels)
  size <- if (has_levels) as.vector(rowsum(study$frequency, exposure$values)) else NA_real_
  tables <- lapply(contrasts, function(contrast) {
    arm <- contrast$arm
    measure <- names(contrast$measures)
    stacked <- do.call(rbind, unname(contrast$measures))
    degrees <- if (is.na(arm)) min(estimates$degrees) else estimates$degrees[arm - 1L]
    rows <- infer_rows(stacked[, 1L], stacked[, -1L, drop = FALSE], degrees, estimates)
    rows <- on_own_scale(rows, measure, conf_level)
    risk_ratio <- function(column) {
      if (is.na(arm)) {
        return(NA_real_)
      }
      as_risk_ratio(rows[[column]][measure == contrast$basis], contrast$basis, contrast$outcome)
    }
    first <- if (is.na(arm)) NA_integer_ else 1L
    means <- c(contrast$means, NA_real_, NA_real_)
    columns <- c(
      list(
        exposure = exposure$name,
        level = if (is.na(arm)) c("per unit", "trend")[1L + has_levels] else exposure$levels[arm],
        reference = as.character(exposure$levels)[first], measure = measure
      ),
      rows,
      list(
        n_level = size[arm], n_reference = size[first], mean_level = means[1L],
        mean_reference = means[2L], e_value = e_value(risk_ratio("estimate")),
        e_value_limit = e_value_of_interval(risk_ratio("conf_low"), risk_ratio("conf_high"))
      )
    )
    lapply(columns, rep_len, length(measure))
  })
  list2DF(do.call(Map, c(list(c), tables)))
}
