# The text of items and rules. No two items of a search have the same text.

# What follows the variable's name in each bin's item: "<28", "=[28,37)", ">=48", "=0" or ">0".
bin_conditions <- function(binning) {
  count <- length(binning$from)
  single <- binning$least == binning$greatest & !binning$given
  after_single <- c(FALSE, single[-count])
  from <- ifelse(after_single, c(NA, binning$least[-count]), binning$from)
  text <- matrix(format_values(binning, c(from, binning$to, binning$least)), count)
  conditions <- paste0(ifelse(after_single, "=(", "=["), text[, 1L], ",", text[, 2L], ")")
  top <- binning$to == Inf & binning$greatest == max(binning$greatest)
  conditions[top] <- paste0(ifelse(after_single, ">", ">="), text[, 1L])[top]
  bottom <- from == -Inf & !after_single & !top
  conditions[bottom] <- paste0("<", text[bottom, 2L])
  conditions[single] <- paste0("=", text[single, 3L])
  conditions
}

value_conditions <- function(values) {
  ambiguous <- grepl("(^| )&( |$)|^\"", values, perl = TRUE)
  values[ambiguous] <- enclose(values[ambiguous], "\"")
  paste0("=", values, recycle0 = TRUE)
}

enclose <- function(text, mark) {
  paste0(mark, gsub(mark, strrep(mark, 2L), text, fixed = TRUE), mark, recycle0 = TRUE)
}

conditions_of <- function(variable) {
  if (variable$numeric) bin_conditions(variable) else value_conditions(variable$levels)
}

# As users name them: "Masters", "[28,37)" or "<28".
values_of <- function(variable) {
  if (variable$numeric) sub("^=", "", bin_conditions(variable)) else variable$levels
}

item_labels <- function(names, conditions) {
  computed <- grepl("^[[:alnum:]._]+[(][^&]*[)]$", names, perl = TRUE)
  ambiguous <- grepl("[=&<>`]", names, perl = TRUE) & !computed
  names[ambiguous] <- enclose(names[ambiguous], "`")
  paste0(names, conditions, recycle0 = TRUE)
}

# `items` has the numbers of a `variable` and of its `value`.
label_items <- function(items, variables) {
  used <- unique(items$variable)
  conditions <- lapply(variables[used], conditions_of)
  labels <- item_labels(
    rep(as.character(names(conditions)), lengths(conditions)), unlist(conditions, use.names = FALSE)
  )
  labels[cumsum(c(0L, lengths(conditions)))[match(items$variable, used)] + items$value]
}

# Joins each run of `lengths` consecutive parts.
join_parts <- function(parts, lengths, separator = " & ") {
  before <- cumsum(lengths) - lengths
  joined <- parts[before + 1L]
  for (place in seq_len(max(1L, lengths))[-1L]) {
    longer <- lengths >= place
    joined[longer] <- paste(joined[longer], parts[before[longer] + place], sep = separator)
  }
  joined
}

split_parts <- function(parts, lengths) {
  rules <- seq_along(lengths)
  unname(
    split(parts, structure(rep(rules, lengths), levels = as.character(rules), class = "factor"))
  )
}
