test_that("rows are an integer matrix with names and a receipt", {
  rows <- pf_sample(network, 10, seed = 3)
  expect_type(rows, "integer")
  expect_equal(dimnames(rows), list(NULL, symptoms))
  expect_output(print(rows), "<10 exact rows by .*, seed 3,")
  expect_equal(unname(as.matrix(simulate(network, 10, seed = 3))), cells(rows))
  expect_equal(dim(pf_sample(network, 0)), c(0, 3))
  expect_equal(cells(pf_sample(network, 10, seed = 3, only = c("worry", "insomnia"))), cells(rows)[, c(3, 1)])
  expect_equal(c(pf_sample(network, 10, seed = 3, observe = "log-weight")), apply(rows, 1, network_log_weight))
  expect_equal(dim(pf_sample(pf_ising("infinite:2", coupling = 0.1), 2, window = c(2, 3), offset = c(-5, 0))), c(2, 6))
})

test_that("R's generator governs the rows, unless there is a seed", {
  set.seed(1)
  first <- pf_sample(network, 50)
  expect_false(identical(cells(pf_sample(network, 50)), cells(first)))
  set.seed(1)
  expect_identical(pf_sample(network, 50), first)
  state <- .Random.seed
  expect_identical(pf_sample(network, 50, seed = attr(first, "receipt")$seed), first)
  expect_identical(.Random.seed, state)
  expect_equal(attr(pf_sample(network, seed = "18446744073709551615"), "receipt")$seed, "18446744073709551615")
})

test_that("every cell lands in its place", {
  for (size in c(7, 8, 13, 75)) {
    pattern <- stats::setNames(seq_len(size) %% 5L, seq_len(size) - 1)
    model <- pf_given(pf_potts(paste0("path:", size), 5, 1), pattern)
    for (n in c(1, 8, 21)) {
      expect_identical(cells(pf_sample(model, n)), matrix(unname(pattern), n, size, byrow = TRUE))
    }
  }
  # The library scores its own rows, which come in several batches.
  model <- pf_ising("path:75", seq_len(75) / 100, 0.2)
  rows <- pf_sample(model, 8003, seed = 1, threads = 2)
  expect_equal(c(pf_score(model, rows)), c(pf_sample(model, 8003, seed = 1, observe = "log-weight", threads = 1)))
})

test_that("equal models of a list get independent rows", {
  rows <- pf_sample_many(list(a = network, b = network, c = pf_coloring("path:2", 2)), 3000, seed = 1)
  expect_named(rows, c("a", "b", "c"))
  expect_law(cbind(rows$a, rows$b), enumerate(rep(list(0:1), 6), function(x) {
    network_log_weight(x[1:3]) + network_log_weight(x[4:6])
  }))
  expect_equal(rowSums(rows$c), rep(1, 3000))
  expect_error(pf_sample_many(list(network, pf_coloring("cycle:3", 2))), "model 2", class = "perfecta_infeasible")
})

test_that("a chain's rows say that they are approximate", {
  rows <- pf_mcmc(network, 4000, sweeps = 50, seed = 1)
  expect_false(attr(rows, "receipt")$exact)
  expect_law(rows, network_law)
  start <- c(worry = 1, insomnia = 0, `low mood` = 1)
  expect_warning(rows <- pf_mcmc(network, 50, steps = 1, start = start), "mixed", class = "perfecta_note")
  expect_lte(max(colSums(t(rows) != c(0, 1, 1))), 1)
})

test_that("bad requests are refused", {
  for (n in list(-1, 1.5, NA, 1:2, "3", NULL, 2^31, Inf)) {
    expect_error(pf_sample(network, n), class = "perfecta_input_error")
  }
  expect_refusal(pf_sample(network, 1, 2), "needs its name")
  expect_refusal(pf_sample(network, sead = 2), "there is no option \"sead\"")
  expect_refusal(pf_sample(network, seed = "x"), "a seed is a whole number")
  expect_refusal(pf_sample(weights), "expected a model")
})
