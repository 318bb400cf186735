# The public data as Li et al. used them.

adult_nominal <- function() {
  adult <- read_public_data("adult")
  adult[vapply(adult, is.character, NA)]
}

census_nominal <- function() {
  census <- read_public_data("census_income_kdd")
  census <- census[setdiff(names(census), c(
    "age", "wage_per_hour", "capital_gains", "capital_losses", "dividends_from_stocks",
    "instance_weight", "num_persons_worked_for_employer", "weeks_worked_in_year"
  ))]
  coded <- vapply(census, is.numeric, NA)
  census[coded] <- lapply(census[coded], factor)
  census
}
