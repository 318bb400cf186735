# Throwaway PostgreSQL and MariaDB servers on loopback, for tools/check-engines.R.

source("tools/install.R")

loopback <- "127.0.0.1"

# The path of a server's program, from Debian's `packages` if it is not there yet.
server_program <- function(pattern, packages) {
  if (length(Sys.glob(pattern)) == 0L && has_apt()) {
    system2("apt-get", c("update", "-qq"))
    system2(
      "apt-get", c("install", "-y", "-qq", "--no-install-recommends", packages),
      stdout = FALSE, env = "DEBIAN_FRONTEND=noninteractive"
    )
  }
  if (length(Sys.glob(pattern)) == 0L) stop("Install ", toString(packages), ".", call. = FALSE)
  Sys.glob(pattern)[1L]
}

# Neither server runs as root.
run_server_program <- function(program, arguments, folder, wait = TRUE) {
  if (Sys.info()[["user"]] == "root") {
    system2("chown", c("nobody", folder))
    arguments <- c("-u nobody --", program, arguments)
    program <- "runuser"
  }
  log <- file.path(folder, "log")
  status <- withr::with_dir(folder, system2(program, arguments, log, log, wait = wait))
  if (status != 0L) stop_with_log(folder)
}

stop_with_log <- function(folder) {
  stop(paste(readLines(file.path(folder, "log")), collapse = "\n"), call. = FALSE)
}

# Returns an engine for the tests, once the server in `folder` answers.
await_server <- function(driver, settings, folder, pid_file) {
  stop_server <- function() {
    tools::pskill(as.integer(readLines(pid_file, 1L)))
    for (attempt in 1:100) if (file.exists(pid_file)) Sys.sleep(0.1)
    unlink(folder, recursive = TRUE)
  }
  for (attempt in 1:120) {
    if (file.exists(pid_file) && do.call(DBI::dbCanConnect, c(driver, settings))) break
    Sys.sleep(0.5)
  }
  if (!file.exists(pid_file)) stop_with_log(folder)
  connection <- do.call(DBI::dbConnect, c(driver, settings))
  list(
    connection = connection,
    copy = function(data, name) DBI::dbWriteTable(connection, name, data, overwrite = TRUE),
    close = function() {
      DBI::dbDisconnect(connection)
      stop_server()
    }
  )
}

# Outside R's own temporary folder, which only its owner can enter.
new_server_folder <- function() {
  folder <- tempfile("causalmine-server-", dirname(tempdir()))
  dir.create(folder, mode = "0700")
  folder
}

# If it is taken, the server stops and its log is shown.
random_port <- function() sample(20000:30000, 1L)

start_postgres <- function() {
  server <- server_program("/usr/lib/postgresql/*/bin/postgres", "postgresql")
  server_program("/usr/bin/pg_config", "libpq-dev")
  install_missing(c("testthat", "dbplyr", "RPostgres"))
  folder <- new_server_folder()
  port <- random_port()
  initdb <- file.path(dirname(server), "initdb")
  run_server_program(initdb, "-D data -U tester -A trust -E UTF8 --no-locale --no-sync", folder)
  arguments <- c("-D data -F -c jit=off -k", folder, "-h", loopback, "-p", port)
  run_server_program(server, arguments, folder, wait = FALSE)
  settings <- list(host = loopback, port = port, user = "tester", dbname = "postgres")
  await_server(RPostgres::Postgres(), settings, folder, file.path(folder, "data/postmaster.pid"))
}

start_mariadb <- function() {
  server <- server_program("/usr/sbin/mariadbd", "mariadb-server-core")
  server_program("/usr/bin/mariadb_config", "libmariadb-dev")
  install_missing(c("testthat", "dbplyr", "RMariaDB"))
  folder <- new_server_folder()
  port <- random_port()
  writeLines("CREATE DATABASE checks;", file.path(folder, "init.sql"))
  files <- c(datadir = "", socket = "socket", `pid-file` = "pid", `init-file` = "init.sql")
  run_server_program(server, c(
    "--no-defaults --skip-grant-tables --character-set-server=utf8mb4",
    paste0("--", names(files), "=", file.path(folder, files)),
    paste0("--bind-address=", loopback), paste0("--port=", port)
  ), folder, wait = FALSE)
  settings <- list(host = loopback, port = port, user = "tester", dbname = "checks")
  await_server(RMariaDB::MariaDB(), settings, folder, file.path(folder, "pid"))
}
