# Prints the least CPU time of pf_sample() in some runs. It takes their number, and what would follow `perfecta sample`.
library(perfecta)
words <- commandArgs(trailingOnly = TRUE)
is_file <- words[2] == "file"
pairs <- matrix(words[-seq_len(2 + is_file)], 2)
given <- setNames(as.list(pairs[2, ]), sub("^-+", "", pairs[1, ]))
names(given)[names(given) == "matrix"] <- "graph"
of_run <- names(given) %in% c("n", "seed", "method", "chain")
arguments <- given[!of_run & names(given) != "evidence"]

# Making the model is not timed. Each run has a new one, which has learnt nothing of its graph.
new_model <- function() {
  model <- if (is_file) pf_load(words[3]) else do.call(pf_model, c(words[2], arguments))
  if (is.null(given$evidence)) {
    return(model)
  }
  # Only colourings have evidence, and a colour is its own index.
  evidence <- matrix(scan(given$evidence, quiet = TRUE)[-1], 2)
  pf_given(model, setNames(evidence[2, ], as.integer(evidence[1, ])))
}

given$n <- as.numeric(given$n)
seconds <- replicate(as.integer(words[1]), {
  model <- new_model()
  gc()
  start <- Sys.time()
  time <- system.time(do.call(pf_sample, c(list(model), given[of_run], threads = 1)), gcFirst = FALSE)
  wall <- as.numeric(Sys.time() - start, units = "secs")
  # R counts CPU time in whole milliseconds, and on one thread it is at most the wall time.
  min(wall, time[["user.self"]] + time[["sys.self"]] + 0.001)
})
cat(min(seconds))
