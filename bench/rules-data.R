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

# The 31 rules of the paper's Table IV whose local support in Adult is above 0.01.
table_iv <- function() {
  items <- function(name, values) paste0(name, "=", strsplit(values, " ")[[1L]])
  high <- c(
    items("education", "Doctorate Masters Bachelors Prof-school"),
    items("occupation", "Exec-managerial Prof-specialty Protective-serv Tech-support Sales"),
    items("workclass", "Self-emp-inc Self-emp-not-inc Federal-gov State-gov Local-gov"),
    "native-country=United-States"
  )
  low <- c(
    items("education", "Some-college HS-grad 12th 11th 10th 9th 7th-8th 5th-6th"),
    items("occupation", "Handlers-cleaners Machine-op-inspct Adm-clerical Other-service"),
    items("occupation", "Farming-fishing Transport-moving Craft-repair"), "workclass=Private"
  )
  rhs <- rep(c("income=>50K", "income=<=50K"), c(length(high), length(low)))
  data.frame(lhs = c(high, low), rhs)
}
