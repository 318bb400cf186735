# Installs the linter, the documentation tools and the packages that tests compare against.
# Usage, from the package root: Rscript tools/install-peers.R

source("tools/install.R")

# What the three peers below need. pcalg's graph and RBGL are in Bioconductor, not on CRAN.
needs_of_peers <- c(
  "abind", "bdsmatrix", "BH", "clue", "corpcor", "fastICA", "ggm", "graph", "jsonlite", "RBGL",
  "RcppArmadillo", "robustbase", "sfsmisc", "V8", "vcd"
)
tools <- c("lintr", "pkgload", "roxygen2")

install_binaries(c(described(c("Imports", "LinkingTo", "Suggests")), tools, needs_of_peers))
install_missing(c(described(c("Imports", "LinkingTo")), tools, "pcalg", "sbgcop", "dagitty"))
