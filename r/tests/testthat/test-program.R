# PERFECTA_PROGRAM is the command line, built from the same source.
program_rows <- function(...) {
  program <- Sys.getenv("PERFECTA_PROGRAM")
  testthat::skip_if(program == "", "PERFECTA_PROGRAM is not set")
  output <- tempfile(fileext = ".csv")
  testthat::expect_equal(system2(program, shQuote(c(..., "--seed", 7, "-o", output)), stderr = FALSE), 0)
  as.matrix(utils::read.csv(output, check.names = FALSE))
}

saved <- function(table, ...) {
  path <- tempfile(fileext = ".csv")
  utils::write.csv(table, path, ...)
  path
}

expect_rows <- function(rows, ...) {
  testthat::expect_identical(structure(rows, receipt = NULL), program_rows(...))
}

test_that("a seed gives the program's rows", {
  files <- c("ising", "--matrix", saved(weights), "--field", saved(thresholds), "--spins", "01")
  expect_rows(pf_sample(network, 100, seed = 7), "sample", files, "-n", 100)
  expect_rows(pf_sample(pf_given(network, worry = 1), 100, seed = 7), "sample", files, "-n", 100, "--given", "worry=1")
  expect_rows(pf_mcmc(network, 100, sweeps = 40, seed = 7), "mcmc", files, "-n", 100, "--sweeps", 40)
  expect_rows(
    pf_sample(pf_hardcore("torus:9x10", 0.3), 77, seed = 7, method = "cftp"),
    "sample", "hardcore", "--graph", "torus:9x10", "--fugacity", 0.3, "-n", 77, "--method", "cftp"
  )
  edges <- data.frame(from = c(10, 2, 2), to = c(2, 7, 30), weight = c(0.5, -1, 2))
  expect_rows(
    pf_sample(pf_potts(edges, 200, 1), 20, seed = 7),
    "sample", "potts", "--graph", saved(edges, row.names = FALSE), "-q", 200, "--coupling", 1, "-n", 20
  )
})

test_that("a seed gives the program's completions", {
  data <- structure(rbind(c(1L, NA, NA), c(NA, 0L, NA))[rep(1:2, 10), ], dimnames = list(NULL, symptoms))
  rows <- program_rows(
    "impute", "ising", "--matrix", saved(weights), "--field", saved(thresholds), "--spins", "01",
    "--data", saved(data, row.names = FALSE), "-n", 3
  )
  expect_identical(pf_impute(network, data, 3, seed = 7)[[2]], rows[seq(2, 60, by = 3), symptoms])
})
