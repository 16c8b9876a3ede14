test_that("the constructors have the library's arguments", {
  constructors <- stats::setNames(paste0("pf_", chartr("-", "_", names(kinds()))), names(kinds()))
  for (kind in names(which(vapply(constructors, exists, NA)))) {
    arguments <- formals(constructors[[kind]])
    forms <- vapply(kinds()[[kind]], `[[`, "", "form")
    expect_setequal(names(arguments), c(names(forms), if ("network" %in% forms) "weight"))
  }
})

test_that("spins have the law of their formula", {
  expect_model(network, list(0:1, 0:1, 0:1), network_log_weight)
  model <- pf_ising(weights, rev(thresholds), coupling = 0.5, beta = 2, spins = "pm1")
  expect_model(model, rep(list(c(-1, 1)), 3), function(x) network_log_weight(x) + sum(thresholds * x))
  model <- pf_blume_capel(weights, c(-1, 0, 2), thresholds, quadratic = -0.3, coupling = 0.25)
  expect_model(model, rep(list(c(-1, 0, 2)), 3), function(x) {
    sum(weights * outer(x, x)) / 8 + sum(thresholds * x - 0.3 * x^2)
  })
})

test_that("tables are matched to vertices and values by name", {
  field <- matrix(c(0, 1, -1, 0.5, 0, 0.2, -0.4, 0.9, 0), 3, dimnames = list(symptoms, 0:2))
  model <- pf_potts(weights, 3, 0.8, field[c(2, 3, 1), c(3, 1, 2)])
  expect_model(model, rep(list(0:2), 3), function(x) {
    0.4 * sum(weights * outer(x, x, "==")) + sum(field[cbind(1:3, x + 1)])
  })
  table <- data.frame(item = rev(symptoms), cat1 = c(0.2, -0.5, 0.1), cat2 = c(NA, -1, -2))
  own <- rbind(c(0, 0.1, -2), c(0, -0.5, -1), c(0, 0.2, -Inf))
  expect_model(pf_ordinal(weights / 3, table), rep(list(0:2), 3), function(x) {
    sum(weights * outer(x, x)) / 6 + sum(own[cbind(1:3, x + 1)])
  })
})

test_that("an array in a lattice's shape is read row by row", {
  field <- matrix(1:6 / 10, 2, 3)
  expect_equal(unname(pf_marginals(pf_ising("grid:2x3", field, coupling = 0))$means), tanh(c(t(field))))
  model <- pf_potts("grid:2x3", 2, 0, array(c(0 * field, field), c(2, 3, 2)))
  expect_equal(unname(pf_marginals(model)$means), plogis(c(t(field))))
  expect_refusal(pf_ising("grid:2x3", t(field)), "field is 3 x 2, but must be of length 6 or 2 x 3")
})

test_that("a machine's biases follow the names of its weights", {
  w <- matrix(c(1, -0.5, 0.3, 0.8), 2, dimnames = list(c("a", "b"), c("c", "d")))
  model <- pf_rbm(w, c(b = 0.4, a = -1), c(0.1, -0.6), spins = "01")
  expect_model(model, rep(list(0:1), 4), function(x) sum(w * outer(x[1:2], x[3:4]), c(-1, 0.4, 0.1, -0.6) * x))
})

test_that("hard constraints hold", {
  path <- data.frame(from = c("a", "b"), to = c("b", "c"))
  expect_model(pf_coloring(path, 3, list(c = 0:1)), rep(list(0:2), 3), function(x) log(all(diff(x) != 0) && x[3] < 2))
  expect_model(pf_hardcore(path, c(c = 3, a = 1, b = 2)), rep(list(0:1), 3), function(x) {
    log(prod((1:3)^x) * all(x[-1] + x[-3] < 2))
  })
  expect_model(pf_two_spin(path, 2, 0.5, 1.5), rep(list(0:1), 3), function(x) {
    sum(log(c(0.5, 1, 2))[x[-1] + x[-3] + 1], log(1.5) * x)
  })
  matching <- pf_matching(path, c(`b-c` = 3, `a-b` = 2))
  expect_model(matching, list(0:1, 0:1), function(x) log(prod((2:3)^x) * (sum(x) < 2)))
  expect_refusal(pf_matching(path, c(2, 3)), "needs names such as \"a-b\"")
  expect_equal(pf_count(pf_dimers("grid:4x4"))$count, "36")
  expect_equal(pf_count(pf_sink_free("cycle:5"))$count, "2")
  expect_equal(pf_count(pf_model("colouring", graph = "petersen", q = 3))$count, "120")
})

test_that("a number that kept its name is still one number for all", {
  theta <- c(h = 0.3, j = 0.2)
  expect_equal(pf_count(pf_ising("path:3", theta["h"], theta["j"])), pf_count(pf_ising("path:3", 0.3, 0.2)))
  expect_refusal(pf_ising(weights, c(worry = 1), spins = "01"), "is missing")
})

test_that("factors are multiplied, whatever the order of their axes and values", {
  sky <- array(c(0.8, 0.2), 2, list(sky = c("clear", "rain")))
  grass <- matrix(c(1, 2, 3, 4, 5, 6), 3, dimnames = list(height = c(-1, 5, 300), sky = c("rain", "clear")))
  model <- pf_factor_graph(list(sky, grass))
  expect_model(model, list(0:1, c(-1, 5, 300)), function(x) log(sky[x[1] + 1] * grass[as.character(x[2]), 2 - x[1]]))
  rainy <- simulate(pf_given(model, sky = "rain"), 5)
  expect_equal(rainy$sky, factor(rep("rain", 5), c("clear", "rain")))
  expect_equal(pf_marginals(model)$probabilities$sky, c(clear = 10, rain = 1) / 11)
  expect_refusal(pf_given(model, sky = "snow"), "sky cannot be snow")
  expect_refusal(pf_factor_graph(list(sky, array(1:2, 2, list(sky = c("a", "b"))))), "factor 2")
})

test_that("evidence adds up, and leaves the first model alone", {
  model <- pf_given(pf_given(network, insomnia = TRUE), data.frame(worry = NA, `low mood` = 0, check.names = FALSE))
  expect_equal(unname(pf_marginals(model)$means), c(1, 0, plogis(-0.9)))
  expect_equal(pf_count(network)$ln_z, network_law$ln_z)
  expect_equal(pf_count(pf_given(network))$ln_z, network_law$ln_z)
  expect_refusal(pf_given(network, sleep = 1), "sleep")
  expect_refusal(pf_given(network, insomnia = 0.5), "whole numbers")
  expect_refusal(pf_given(network, 1), "needs the name")
})

test_that("bad arguments are refused in R's words", {
  expect_refusal(pf_ising(weights, thresholds), "spins=\"01\"")
  expect_refusal(pf_potts("path:3", 3), "potts needs coupling=")
  expect_refusal(pf_model("ising", graph = "path:3", fugacity = 1), "ising has no fugacity=")
  expect_refusal(pf_ising(weights, c(a = 1, b = 2, c = 3), spins = "01"), "no variable has the label \"a\"")
  expect_refusal(pf_ising(weights, factor(1:3), spins = "01"), "must hold numbers, not factor")
  for (field in list(1:2, c(1, NA, 2), numeric(), list(1), sum, matrix(0, 0, 0), "no such file")) {
    expect_error(pf_ising(weights, field, spins = "01"), class = "perfecta_input_error")
    expect_error(pf_rbm(field, 1:5, spins = "01"), class = "perfecta_input_error")
    expect_error(pf_ordinal("path:5", field), class = "perfecta_input_error")
  }
})
