# Installs the linter, the documentation tools and the packages that tests compare against.
# arules, bnlearn and dagitty do not build on every R; tools/with-conda-r has them.
# Usage, from the package root: Rscript tools/install-peers.R

source("tools/install.R")

# What pcalg needs. Its graph and RBGL are in Bioconductor, not on CRAN.
needs_of_pcalg <- c(
  "abind", "bdsmatrix", "BH", "clue", "corpcor", "fastICA", "ggm", "graph", "RBGL",
  "RcppArmadillo", "robustbase", "sfsmisc", "vcd"
)
tools <- c("lintr", "pkgload", "roxygen2")

install_binaries(c(described(c("Imports", "LinkingTo", "Suggests")), tools, needs_of_pcalg))
install_missing(c(described(c("Imports", "LinkingTo")), tools, "pcalg", "sbgcop"))
