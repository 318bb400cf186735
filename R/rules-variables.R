# The list column `variables`, which must survive subsetting, matching and write.csv().

# write.csv() refuses a bare list, but writes any object by its as.character().
new_variables <- function(names) structure(names, class = c("car_variables", "list"))

#' @export
`[.car_variables` <- function(x, ...) new_variables(NextMethod())

#' @export
format.car_variables <- function(x, ...) vapply(unclass(x), paste, "", collapse = " & ")

# write.csv() quotes only plain text columns, so names that would break a row come quoted.
#' @export
as.character.car_variables <- function(x, ...) {
  text <- format(x)
  unsafe <- grepl("[,;\"\t\r\n]", text, perl = TRUE)
  replace(text, unsafe, enclose(text[unsafe], "\""))
}

# match() would compare the text otherwise.
#' @export
mtfrm.car_variables <- function(x) unclass(x)

#' @export
print.car_variables <- function(x, ...) {
  print(unclass(x), ...)
  invisible(x)
}

#' @export
as.data.frame.car_variables <- function(x, ..., nm = deparse1(substitute(x))) {
  as.data.frame.vector(x, ..., nm = nm)
}
