# Columns from SPSS, Stata and SAS files, as haven reads them: codes, labels for some or all of
# them, and perhaps codes that are declared missing.

is_labelled <- function(x) {
  inherits(x, "haven_labelled") ||
    (!is.factor(x) && !is.null(names(attr(x, "labels", exact = TRUE))))
}

# A factor if every code in use has a label, else the codes themselves.
resolve_labels <- function(x, name) {
  values <- bare_values(x)
  labelled <- attr(x, "labels", exact = TRUE)
  labelled <- labelled[!is.na(labelled)]
  codes <- sort(unique(values), method = "radix")
  declared <- is_declared_missing(codes, x)
  notes <- if (any(declared)) {
    paste("The declared missing codes", quote_names(codes[declared], quote = ""), "were dropped.")
  }
  codes <- codes[!declared]
  labels <- as_utf8(as.character(names(labelled)), paste0("The labels of `", name, "` hold"))
  labels <- labels[match(codes, labelled)]
  describe <- function(which) {
    quote_names(paste0(codes[which], " \"", labels[which], "\""), quote = "")
  }

  unanswered <- is_unanswered(codes, labels)
  if (any(unanswered)) {
    notes <- c(notes, alert("Read as missing: ", describe(unanswered), "."))
  }
  codes <- codes[!unanswered]
  labels <- labels[!unanswered]

  if (is.character(codes) || !anyNA(labels)) {
    labels[is.na(labels)] <- codes[is.na(labels)]
    shared <- labels %in% labels[duplicated(labels)]
    labels[shared] <- paste0(labels[shared], " (", codes[shared], ")")
    values <- structure(match(values, codes), levels = labels, class = "factor")
  } else {
    values <- codes[match(values, codes)]
    if (!all(is.na(labels))) {
      notes <- c(notes, alert(
        "Only some codes have labels, so all were read as numbers, also ",
        describe(!is.na(labels)), "."
      ))
    }
  }
  structure(values, causalmine_reading = list(source = "labelled", notes = notes))
}

is_declared_missing <- function(codes, x) {
  range <- attr(x, "na_range", exact = TRUE)
  listed <- codes %in% attr(x, "na_values", exact = TRUE)
  if (is.null(range)) listed else listed | (codes >= range[1L] & codes <= range[2L])
}

unanswered_pattern <- paste0(
  "^\\W*(na|n/a|n[.]a|dk|nap|iap|dk\\W+(na|ref\\w*)|missing|missing (data|values?)|system missing|",
  "no (answer|response)|not (applicable|available|answered|asked|ascertained|stated)|",
  "inapplicable|unknown|refus(ed|al)( to answe?r)?|(don\\W?t|do not) know\\b.*)\\W*$"
)

# Stata cannot declare a number missing, so surveys say it in the label, and put such codes below
# or above the real ones. `codes` is sorted, and `labels` is NA where a code has none.
is_unanswered <- function(codes, labels) {
  said <- grepl(unanswered_pattern, fold_case(labels), perl = TRUE)
  if (is.numeric(codes) && anyNA(labels)) {
    # Labels on just the negative codes of a count or an amount give reasons for no answer.
    reasons <- !is.na(labels[!said])
    if (identical(reasons, codes[!said] < 0)) said[!said] <- reasons
  }
  outside <- cumsum(!said) == 0L | rev(cumsum(rev(!said))) == 0L
  # "Refused" beside "Accepted" alone is an answer.
  yes_or_no <- is.numeric(codes) && !anyNA(labels) && isTRUE(diff(codes) == 1)
  said & outside & !yes_or_no
}
