# car() from the data frame, beside arules finding the associations alone and beside fcaR.
#   Rscript bench/rules-speed.R [--fcar=FALSE]

source("bench/common.R")
source("bench/peers.R")
source("bench/rules-data.R")

time_fcar <- function(data, min_support) {
  items <- do.call(cbind, lapply(names(data), function(name) {
    values <- sort(unique(data[[name]]))
    present <- outer(data[[name]], values, "==")
    `colnames<-`(1 * (present & !is.na(present)), paste0(name, "=", values))
  }))
  items <- items[, colnames(items) != "income=<=50K"]
  seconds(most = 1L, fcaR::find_causal_rules(
    fcaR::FormalContext$new(items), "income=>50K",
    min_support = min_support, max_length = 1
  ))
}

beside <- function(name, data, min_support, lengths, peer, peer_seconds) {
  rows <- expand.grid(
    method = c("stratified", "paired"), at = seq_along(lengths), stringsAsFactors = FALSE
  )
  ours <- unlist(Map(function(method, length) {
    seconds(car(income ~ ., data, method, min_support, length, threads = 2), budget = 1.5)
  }, rows$method, lengths[rows$at]))
  data.frame(
    Data = name, Length = lengths[rows$at], Method = rows$method, `car(), s` = ours, Peer = peer,
    `Peer, s` = peer_seconds[rows$at], `Times faster` = peer_seconds[rows$at] / ours,
    check.names = FALSE
  )
}

adult <- adult_nominal()
census <- census_nominal()
show_table(title = "Speed on 2 threads", rbind(
  beside("Census", census, 0.05, 2:3, "arules", arules_seconds(census, "income", 0.05, 2:3)),
  beside("Adult", adult, 0.01, 4L, "arules", arules_seconds(adult, "income", 0.01, 4L)),
  if (setting("fcar", TRUE)) beside("Adult", adult, 0.01, 1L, "fcaR", time_fcar(adult, 0.01))
))
