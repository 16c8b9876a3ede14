endless <- function(...) {
  pf_mcmc(pf_ising("torus:8x8", coupling = 0.3), 2000, sweeps = 1e9, ...)
}

test_that("failures have classes", {
  expect_error(pf_sample(pf_coloring("cycle:3", 2)), class = "perfecta_infeasible")
  refusal <- expect_error(pf_sample(network, method = "bhandari-chakraborty"), class = "perfecta_out_of_reach")
  expect_type(refusal$advice, "character")
  expect_false(pf_plan(network, method = "bhandari-chakraborty")$in_reach)
  expect_warning(pf_hardcore(diag(3), 1), "3 self-loops", class = "perfecta_note")
})

test_that("a panic is an error, after which the package still works", {
  expect_error(native("sample", list(seed = 1)), "a bug in perfecta", class = "perfecta_internal_error")
  expect_equal(nrow(pf_sample(network, 2)), 2)
})

test_that("a saved model needs neither its process nor its files", {
  formula <- tempfile(fileext = ".cnf")
  writeLines(c("p cnf 3 2", "1 2 0", "-1 3 0"), formula)
  models <- list(pf_given(pf_given(network, worry = 1), insomnia = 0), pf_load(formula), pf_hardcore("grid:3x3", 2))
  unlink(formula)
  path <- tempfile()
  saveRDS(models, path)
  expect_identical(lapply(readRDS(path), pf_sample, 30, seed = 1), lapply(models, pf_sample, 30, seed = 1))
})

test_that("workers draw different rows", {
  set.seed(1)
  pf_sample(network, 1e5, threads = 2)
  rows <- parallel::mclapply(1:2, function(worker) cells(pf_sample(network, 1e5, threads = 2)), mc.cores = 2)
  expect_equal(dim(rows[[2]]), c(1e5, 3))
  expect_false(identical(rows[[1]], rows[[2]]))
})

test_that("Ctrl-C stops a run on any number of threads", {
  skip_on_cran()
  # If the signal is lost, this ends the run with an error.
  setTimeLimit(elapsed = 60)
  on.exit(setTimeLimit())
  for (threads in 1:2) {
    outcome <- tryCatch(
      {
        system(sprintf("(sleep 1; kill -INT %d)", Sys.getpid()), wait = FALSE)
        endless(threads = threads)
      },
      interrupt = function(condition) "interrupted"
    )
    expect_equal(outcome, "interrupted")
  }
  expect_equal(nrow(pf_sample(network, 2)), 2)
})

test_that("a run shows its progress until a time limit stops it", {
  on.exit(setTimeLimit())
  limited <- function() {
    setTimeLimit(elapsed = 2, transient = TRUE)
    endless(progress = TRUE)
  }
  shown <- utils::capture.output(expect_error(limited(), "time limit"), type = "message")
  expect_match(shown, "0%", all = FALSE)
  setTimeLimit()
  shown <- utils::capture.output(invisible(pf_sample(network, progress = TRUE)), type = "message")
  expect_match(shown, "100%", all = FALSE)
})

test_that("results survive a collection at every allocation", {
  skip_on_cran()
  fields <- c(request(network, 3), list(seed = "1"))
  expected <- native("sample", fields)
  visit <- function(share) NULL
  gctorture(TRUE)
  result <- .Call(C_call, "sample", fields, visit)
  gctorture(FALSE)
  expect_identical(result$value, expected)
})
