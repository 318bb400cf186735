# Installs what is missing. The other scripts in this folder source it, from the package root.

described <- function(fields) {
  entries <- unlist(strsplit(read.dcf("DESCRIPTION", fields), ","))
  unique(trimws(sub("[(].*", "", entries[!is.na(entries)])))
}

absent <- function(packages) {
  packages[!nzchar(vapply(packages, function(package) system.file(package = package), ""))]
}

# Debian's and Ubuntu's own R, run by root, can have binaries in seconds where sources take minutes.
has_apt <- function() {
  nzchar(Sys.which("apt-get")) && R.home() == "/usr/lib/R" && Sys.info()[["user"]] == "root"
}

# Installs those of `packages` that the distribution has built.
install_binaries <- function(packages) {
  packages <- absent(packages)
  if (length(packages) == 0L || !has_apt()) {
    return(invisible())
  }
  system2("apt-get", c("update", "-qq"))
  wanted <- outer(c("r-cran-", "r-bioc-"), tolower(packages), paste0)
  offered <- intersect(wanted, system2("apt-cache", c("pkgnames", "r-"), stdout = TRUE))
  if (length(offered) > 0L) {
    message("Installing with apt-get: ", toString(offered))
    system2(
      "apt-get", c("install", "-y", "-qq", "--no-install-recommends", "--no-remove", offered),
      stdout = FALSE, env = "DEBIAN_FRONTEND=noninteractive"
    )
  }
}

writable_library <- function() {
  if (file.access(.libPaths()[1L], 2L) != 0L) {
    personal <- path.expand(strsplit(Sys.getenv("R_LIBS_USER"), .Platform$path.sep)[[1L]][1L])
    dir.create(personal, recursive = TRUE, showWarnings = FALSE)
    .libPaths(c(personal, .libPaths()))
  }
  .libPaths()[1L]
}

use_all_cores <- function() {
  if (!nzchar(Sys.getenv("MAKEFLAGS"))) {
    Sys.setenv(MAKEFLAGS = paste0("-j", max(1L, parallel::detectCores(), na.rm = TRUE)))
  }
}

install_missing <- function(packages) {
  install_binaries(packages)
  if (length(absent(packages)) > 0L) {
    message("Building from CRAN, which can take minutes: ", toString(absent(packages)))
    use_all_cores()
    if ("@CRAN@" %in% getOption("repos")) {
      utils::chooseCRANmirror(ind = 1L, local.only = TRUE)
    }
    utils::install.packages(absent(packages), lib = writable_library())
  }
  if (length(absent(packages)) > 0L) {
    stop("Could not install ", toString(absent(packages)), ". See the log above.", call. = FALSE)
  }
}

# Builds from a copy, since R does not notice that a header has changed under an old object file.
install_checkout <- function(library = writable_library(), flags = NULL) {
  install_missing(described(c("Imports", "LinkingTo")))
  use_all_cores()
  copy <- tempfile()
  dir.create(copy)
  on.exit(unlink(copy, recursive = TRUE))
  parts <- c("DESCRIPTION", "NAMESPACE", "NEWS.md", "R", "src", "man", "inst")
  file.copy(parts[file.exists(parts)], copy, recursive = TRUE)
  message("Compiling causalmine into ", library)
  log <- file.path(copy, "install.log")
  arguments <- c("CMD", "INSTALL", "--preclean", flags, "-l", shQuote(library), shQuote(copy))
  if (system2(file.path(R.home("bin"), "R"), arguments, stdout = log, stderr = log) != 0L) {
    writeLines(readLines(log))
    stop("causalmine did not install. See the log above.", call. = FALSE)
  }
}
