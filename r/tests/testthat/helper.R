symptoms <- c("insomnia", "low mood", "worry")
weights <- matrix(c(0, 1.5, -0.7, 1.5, 0, 0.4, -0.7, 0.4, 0), 3, dimnames = list(symptoms, symptoms))
thresholds <- stats::setNames(c(-1, 0.3, -0.2), symptoms)
network <- pf_ising(weights, thresholds, spins = "01")
network_log_weight <- function(x) sum(weights * outer(x, x)) / 2 + sum(thresholds * x)

# Every state, and its chance.
enumerate <- function(values, log_weight) {
  states <- as.matrix(expand.grid(values))
  weight <- exp(apply(states, 1, log_weight))
  list(states = states, chances = weight / sum(weight), ln_z = log(sum(weight)))
}

network_law <- enumerate(list(0:1, 0:1, 0:1), network_log_weight)

# A chi-square test, which exact rows fail once in a million times.
expect_law <- function(rows, law) {
  key <- function(states) do.call(paste, unname(as.data.frame(states)))
  is_possible <- law$chances > 0
  counts <- table(factor(key(rows), key(law$states)[is_possible]))
  testthat::expect_equal(sum(counts), nrow(rows))
  expected <- nrow(rows) * law$chances[is_possible]
  statistic <- sum((counts - expected)^2 / expected)
  testthat::expect_gt(stats::pchisq(statistic, length(counts) - 1, lower.tail = FALSE), 1e-6)
}

# Holds the weight of every state against a formula, up to a constant factor, and then the rows.
expect_model <- function(model, values, log_weight) {
  law <- enumerate(values, log_weight)
  weight <- exp(pf_score(model, unname(law$states))[, 1])
  testthat::expect_equal(weight / sum(weight), law$chances)
  expect_law(pf_sample(model, 4000, seed = 1), law)
}

expect_refusal <- function(code, words) {
  testthat::expect_error(code, words, class = "perfecta_input_error", fixed = TRUE)
}

cells <- function(rows) {
  unname(structure(rows, receipt = NULL))
}
