# Fits each simulated study with item slopes, as simr's powerSim() would, and prints each p-value.
# Wald's z takes one fit; simr's default, a likelihood ratio test, takes two.
suppressMessages(library(lme4))
trials <- read.csv(commandArgs(trailingOnly = TRUE), stringsAsFactors = TRUE)
trials$design <- as.numeric(trials$design) - 1.5
model <- correct ~ design + block + (1 + design | participant) + (1 + design | item)

found <- lapply(split(trials, trials[c("study", "measure")]), function(rows) {
  started <- proc.time()
  fit <- suppressMessages(suppressWarnings(glmer(model, rows, family = binomial)))
  p <- suppressWarnings(coef(summary(fit))["design", "Pr(>|z|)"])
  seconds <- sum((proc.time() - started)[c("user.self", "sys.self")])
  data.frame(study = rows$study[1], measure = rows$measure[1], p = p, seconds = seconds)
})
write.csv(do.call(rbind, found), stdout(), row.names = FALSE)
