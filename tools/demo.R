# Installs causalmine and whatever it lacks, then mines rules from data that comes with R.
# Usage, from the package root: Rscript tools/demo.R

source("tools/install.R")
install_checkout()
library(causalmine)

cat("\n> car(Survived ~ ., Titanic)\n")
print(car(Survived ~ ., Titanic))
