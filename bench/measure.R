# Time and peak memory together. Memory is read from Linux's /proc, and is NA elsewhere.

resident_megabytes <- function(field) {
  if (!file.exists("/proc/self/status")) {
    return(NA_real_)
  }
  as.double(gsub("\\D", "", grep(field, readLines("/proc/self/status"), value = TRUE))) / 1024
}

# The `seconds` of `run()`, and the `megabytes` by which its first call raised the resident memory.
measure <- function(run, budget = 0.3) {
  quietly <- function() suppressWarnings(suppressMessages(run()))
  invisible(gc())
  before <- resident_megabytes("VmRSS")
  # Starts the kernel's record of the peak afresh.
  if (!is.na(before)) cat("5", file = "/proc/self/clear_refs")
  first <- seconds(quietly(), most = 1L)
  megabytes <- round(max(0, resident_megabytes("VmHWM") - before))
  c(seconds = if (first > 2 * budget) first else seconds(quietly(), budget), megabytes = megabytes)
}
