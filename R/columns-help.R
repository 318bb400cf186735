#' How columns are read
#'
#' Every function that takes data reads it in the same way, and never changes it. Where a reading
#' is a judgement, one message (of class `causalmine_data`) names the columns concerned. Where the
#' data could mean two things, an error names the column and the remedy.
#'
#' @section Tables:
#' Data frames, tibbles (groups are ignored), data.tables and matrices are read by column. A
#' [table()] is read as its cells, with their counts as frequency weights. Two columns may not share
#' a name; one without a name is called `V` and its position. Rows in which nothing was observed
#' have no effect. A correlation matrix is an error: [gaussian_pc()] takes those.
#'
#' Each row is one independent case. A message (of class `causalmine_rows`) says so for a time
#' series, stacked imputations with `.imp`, a column of counts such as `Freq` that is not given as
#' `weights`, and an `id` that repeats and is not given as `cluster` or `strata`.
#'
#' @section Baskets:
#' These are read as one yes/no column per item, up to a billion cells:
#' * arules transactions, or a sparse matrix with a row for each basket;
#' * a list with the items of each basket, such as `split(item, order)`;
#' * a frame of just two columns, named like `order` (or `basket`, `transaction`, `invoice`, `id`)
#'   and `item` (or `product`, `sku`), with a message.
#'
#' Slots such as `item1` and `item2`, and a column ticked against blanks, get a message with the
#' remedy.
#'
#' @section Types:
#' | Column | Read as |
#' |---|---|
#' | Numbers, `integer64`, dates, times, durations | Numbers, of which only the order matters |
#' | Ordered factor | Ordered categories |
#' | Factor, text, logical | Unordered categories, never ranked alphabetically |
#' | Labelled (haven), every code in use has a label | Unordered categories |
#' | Labelled, only some codes have labels | Numbers |
#' | List, complex, several columns in one | An error |
#'
#' Unused levels are dropped. Numbers that are codes for categories need [factor()]. Answers that
#' have an order need [ordered()], with "Refused" and the like set to `NA`. A message points out
#' such a level in an ordered factor, and text that seems to have an order (`"Agree"`, `"10-19"`,
#' `"2020-03"`) or a unit (`"70 kg"`).
#'
#' @section Missing values:
#' `NA`, `NaN` and blank text are missing. `Inf` and `-Inf` are kept, as the largest and the
#' smallest value, with a message. So are codes such as -99, 999, or 9 on a scale of 1 to 5, where
#' they repeat and a gap parts them from the other values.
#'
#' Among numbers or dates, words such as `"NA"`, `"n/a"`, `"?"`, `"."` and `"#N/A"` are missing.
#' Among other words they stay categories, with a message for all but `"NA"`. `"None"` among more
#' than 10 numbers is missing, with a message.
#'
#' In labelled columns, the codes that the file declares missing are missing. So are, with a
#' message, codes below or above the real ones whose label says that there is no answer ("DK",
#' "NAP", "Refused", "No answer" and the like), and labelled negative codes in a column whose other
#' values are unlabelled and not negative. To keep them, convert with `haven::as_factor()`.
#'
#' @section Text:
#' * Spaces around a value are removed.
#' * Spellings that differ only in case, inner spaces or a closing full stop take the most frequent
#'   one, with a message. In a column of short codes, such as the genotypes `Aa` and `aa`, they are
#'   kept apart, also with a message. So are words whose accents are stored in two ways.
#' * Text that is all numbers is read as numbers, with a decimal point or comma, grouped thousands,
#'   and a currency or percent sign on every value. Leading zeros mark codes, which stay categories.
#'   It is an error if a comma could be either mark (`"1,234"`), or if a few words stand among many
#'   numbers (`"<5"`). A point that could group thousands (`"1.240"`), and two spellings of one
#'   number (`"250.1"`, `"250.10"`), get a message.
#' * Dates and times are read if the year comes first, or if it comes last and the month has its
#'   English name or only one order of day and month fits. Other dates are an error.
#' * A factor stays categories, unless it has over 20 levels that are all dates, or all numbers and
#'   some of them fractions.
#' * Text must be valid in its declared encoding, or else in the locale's, which
#'   `read.csv(fileEncoding = )` sees to. Results are the same in every locale.
#'
#' @section Identifiers:
#' Text or a factor with more than 20 values and fewer than two rows for each, or with 10 or more
#' values and no repeat, is an error. Whole numbers that count the rows, or never repeat in a column
#' named like `id`, get a message.
#'
#' @section Weights:
#' A weight says how often its row was seen, so it is a whole number, zero or more. Negative,
#' missing and fractional weights are errors; sampling weights would give wrong p-values.
#'
#' @name causalmine-data
NULL
