test_that("sums agree with enumeration", {
  count <- pf_count(network)
  expect_true(count$exact)
  expect_equal(count$ln_z, network_law$ln_z)
  expect_equal(pf_count(pf_coloring("cycle:3", 2))$ln_z, -Inf)
  marginals <- pf_marginals(network, pairs = c("worry", "insomnia"))
  means <- stats::setNames(colSums(network_law$states * network_law$chances), symptoms)
  expect_equal(marginals$means, means)
  expect_equal(as.matrix(marginals), cbind(`0` = 1 - means, `1` = means))
  joint <- tapply(network_law$chances, list(worry = network_law$states[, 3], insomnia = network_law$states[, 1]), sum)
  expect_equal(marginals$pairs[[1]]$probabilities, joint)
  expect_length(pf_marginals(network, pairs = TRUE)$pairs, 3)
  expect_output(print(marginals), "Exact marginals")
})

test_that("an audit passes exact rows in any order of columns, and fails others", {
  rows <- pf_sample(network, 2000, seed = 1)
  expect_true(pf_audit(network, as.data.frame(rows[, 3:1]), seed = 2)$passed)
  audit <- pf_audit(network, unname(rows[, 3:1]), seed = 2)
  expect_false(audit$passed)
  expect_false(all(audit$checks$passed))
  expect_refusal(pf_audit(network, replace(rows, 1, NA)), "must not be missing")
})

test_that("a chain's rows are its states", {
  chain <- rbind(sun = c(sun = 0.9, rain = 0.1), rain = c(0.3, 0.7))
  mixing <- pf_mixing(chain)
  expect_equal(mixing$stationary[1, ], c(sun = 0.75, rain = 0.25))
  expect_equal(mixing$spectral_gap, 0.4)
  expect_equal(mixing$mixing_time, 3)
  expect_equal(pf_mixing(chain, start = 1, steps = 2)$distance[1:3], 0.25 * 0.6^(0:2))
  absorbing <- pf_mixing(rbind(c(1, 0), c(0.5, 0.5)))
  expect_equal(absorbing$absorption[[1]]$state, 2)
  expect_equal(sort(c(pf_mixing(network)$stationary)), sort(network_law$chances))
})

test_that("a plan names its methods", {
  plan <- pf_plan(network, 10, method = "elimination")
  expect_true(plan$in_reach)
  expect_equal(plan$parts[[1]]$method, "elimination")
  expect_output(print(summary(network)), "ising: 3 variables, 3 edges, values 0 and 1")
})

test_that("everything can be plotted", {
  grDevices::pdf(NULL)
  on.exit(grDevices::dev.off())
  for (model in list(network, pf_potts("grid:3x4", 3, 0.5), pf_matching("cycle:5", 1), pf_rbm(diag(2), spins = "01"))) {
    expect_equal(plot(model, seed = 1), pf_sample(model, seed = 1)[1, ])
  }
  expect_silent(plot(pf_marginals(network)))
  expect_silent(plot(pf_mixing(network)))
  expect_silent(plot(pf_audit(network, pf_sample(network, 200))))
})

test_that("log-probabilities are normalised, and an audit can use a sampler's own", {
  expect_equal(pf_log_prob(network, unname(network_law$states)), log(network_law$chances))
  uniform <- pf_sample(pf_ising(0 * weights, spins = "01"), 2000, seed = 1)
  divergence <- pf_audit(network, uniform, log_q = rep(-log(8), 2000), seed = 2)$reverse_kl
  truth <- mean(-log(8 * network_law$chances))
  expect_lt(abs(divergence$estimate - truth), 0.08)
  expect_refusal(pf_audit(network, uniform, log_q = 1), "a number for each of the 2000 rows")
})
