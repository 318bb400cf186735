# The part of tools/check-engines that runs in R, on one engine.

# The second argument is the library that holds this checkout's build.
library(causalmine, lib.loc = commandArgs(trailingOnly = TRUE)[2L])
source("tools/check-engines-servers.R")

connect_duckdb <- function() {
  # DuckDB runs inside R's process, and would otherwise take most of the machine's memory.
  settings <- list(
    memory_limit = "1GB", threads = "2", temp_directory = tempfile(),
    autoinstall_known_extensions = "false"
  )
  driver <- duckdb::duckdb(config = settings)
  connection <- DBI::dbConnect(driver)
  list(
    connection = connection, pool = function() pool::dbPool(driver),
    copy = function(data, name) DBI::dbWriteTable(connection, name, data, overwrite = TRUE),
    close = function() DBI::dbDisconnect(connection, shutdown = TRUE)
  )
}

connect_spark <- function() {
  Sys.setenv(SPARK_LOCAL_IP = loopback, SPARK_LOCAL_HOSTNAME = "localhost")
  options(sparklyr.sanitize.column.names = FALSE)
  settings <- utils::modifyList(sparklyr::spark_config(), list(
    spark.driver.bindAddress = loopback, spark.driver.host = loopback,
    sparklyr.gateway.address = loopback, spark.ui.enabled = "false",
    spark.sql.catalogImplementation = "in-memory", sparklyr.connect.enablehivesupport = FALSE
  ))
  # Spark writes logs where it starts, and sparklyr warns that the web page is off.
  connection <- withr::with_dir(tempdir(), suppressWarnings(
    sparklyr::spark_connect("local[2]", Sys.getenv("SPARK_HOME"), config = settings)
  ))
  list(
    connection = connection,
    copy = function(data, name) sparklyr::copy_to(connection, data, name, overwrite = TRUE),
    close = function() sparklyr::spark_disconnect(connection)
  )
}

run_tests <- function(engine) {
  force(engine)
  on.exit(engine$close())
  options(causalmine.test_engine = engine)
  testthat::test_dir(
    "tests/testthat",
    filter = "database", reporter = "check", package = "causalmine", load_package = "installed"
  )
}

# Age confounds: the drug multiplies the odds of a stroke by 0.5, and the pill does nothing.
write_claims <- function(connection, path, rows) {
  DBI::dbExecute(connection, sprintf(
    "CREATE MACRO draw(i, salt) AS hash(hash(i) // 2 + salt) / 18446744073709551616e0;
     COPY (
       SELECT age, drug, pill, 'region ' || (i %% 12) AS region,
         draw(i, 4) < 1 / (1 + exp(2 - (age - 55) / 15 - ln(0.5) * drug::INT)) AS stroke
       FROM (
         SELECT i, age, draw(i, 2) < age / 100 AS drug, draw(i, 3) < age / 100 AS pill
         FROM (SELECT i, 20 + 70 * draw(i, 1) AS age FROM range(%.0f) rows(i))
       )
     ) TO '%s' (FORMAT parquet);
     CREATE VIEW claims AS SELECT * FROM read_parquet('%s')",
    rows, path, path
  ))
}

check_parquet <- function(engine, rows = 1e8) {
  force(engine)
  on.exit(engine$close())
  write_claims(engine$connection, tempfile(fileext = ".parquet"), rows)
  claims <- dplyr::tbl(engine$connection, "claims")
  time <- system.time(rules <- car(stroke ~ ., claims))
  print(rules)
  graph_time <- system.time(graph <- copula_boss(claims))
  print(graph)
  cells <- dplyr::mutate(claims, age = !!quote(floor(age / 10)))
  counted_time <- system.time(counted <- copula_boss(cells))
  print(counted)
  cat(sprintf("Graphs: %.0f s sampled, %.0f s counted\n", graph_time[[3L]], counted_time[[3L]]))
  peak <- grep("VmHWM", readLines("/proc/self/status"), value = TRUE)
  gigabytes <- as.double(gsub("\\D", "", peak)) / 2^20
  cat(sprintf("%.0f rows: %.0f s, and R peaked at %.2f GB\n", rows, time[["elapsed"]], gigabytes))
  drug <- rules$odds_ratio[rules$lhs == "drug=TRUE" & rules$rhs == "stroke=FALSE"]
  stopifnot(gigabytes < 1, length(drug) == 1L, abs(drug - 2) < 0.02)
  stopifnot(setequal(unlist(rules$variables), c("age", "drug")))
  edges <- edge_table(graph)
  true_edges <- c("age drug", "age pill", "age stroke", "drug stroke")
  stopifnot(setequal(paste(pmin(edges$from, edges$to), pmax(edges$from, edges$to)), true_edges))
}

invisible(switch(commandArgs(trailingOnly = TRUE)[1L],
  duckdb = run_tests(connect_duckdb()),
  spark = run_tests(connect_spark()),
  postgres = run_tests(start_postgres()),
  mariadb = run_tests(start_mariadb()),
  parquet = check_parquet(connect_duckdb()),
  stop("The engine must be duckdb, spark, postgres, mariadb or parquet.")
))
