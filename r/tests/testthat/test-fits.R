bgms_fit <- function(version, main, ...) {
  rownames(main) <- symptoms
  arguments <- list(version = package_version(version), ...)
  fields <- list(posterior_mean_pairwise = weights / 5, posterior_mean_main = main, arguments = arguments)
  structure(fields, class = "bgms")
}

main <- rbind(c(0.1, -2), c(-0.5, -1), c(0.2, NA))
pairs_term <- function(x) sum(weights * outer(x, x)) / 10
main_term <- function(x) sum(cbind(0, main)[cbind(1:3, x + 1)])

test_that("a fit of IsingFit settles the field and the coding", {
  fit <- structure(list(weiadj = weights, thresholds = unname(thresholds)), class = "IsingFit")
  expect_equal(pf_sample(pf_ising(fit), 20, seed = 1), pf_sample(network, 20, seed = 1))
  expect_refusal(pf_ising(fit, spins = "pm1"), "the fit settles spins=")
  fit$thresholds[3] <- Inf
  expect_warning(pf_ising(fit), "fix worry at 1", class = "perfecta_note")
})

test_that("bgms counts a pair once before 0.2", {
  fit <- bgms_fit("0.1.6.3", main, variable_type = "ordinal")
  expect_model(pf_ordinal(fit), list(0:2, 0:2, 0:1), function(x) pairs_term(x) + main_term(x))
  old <- structure(list(interactions = weights / 5, thresholds = replace(main, is.na(main), 0)), class = "bgms")
  expect_equal(pf_count(pf_ordinal(old)), pf_count(pf_ordinal(fit)))
  old$interactions <- matrix(1:30, 10)
  expect_refusal(pf_ordinal(old), "no posterior means")
})

test_that("from 0.2 on it counts a pair twice, and the rows hold the data's answers", {
  answers <- list(1:3, c(1, 2, 5), 0:1)
  fields <- bgms_fit("0.2.0.0", main, variable_type = "ordinal", num_categories = c(2, 2, 1), category_levels = answers)
  # An S7 object is no list, and keeps its properties as attributes.
  fit <- do.call(structure, c(list(0, class = c("bgms", "S7_object")), unclass(fields)))
  model <- pf_ordinal(fit)
  log_weight <- function(shown) {
    x <- mapply(match, shown, answers) - 1
    2 * pairs_term(x) + main_term(x)
  }
  expect_model(model, answers, log_weight)
  law <- enumerate(answers, log_weight)
  marginals <- pf_marginals(model, pairs = 1:2)
  expect_equal(unname(marginals$means), unname(colSums(law$states * law$chances)))
  expect_equal(marginals$pairs[[1]]$moment, sum(law$states[, 1] * law$states[, 2] * law$chances))
  expect_equal(c(pf_sample(pf_given(model, `low mood` = 5), 2, only = "low mood")), c(5, 5))
  expect_setequal(pf_impute(model, cbind(1, rep(NA, 300), 0), seed = 1)[[1]][, 2], c(1, 2, 5))
  expect_refusal(pf_given(model, insomnia = 0), "insomnia cannot be 0")
})

test_that("Blume-Capel items are centred on their baselines", {
  types <- c("blume-capel", "ordinal", "ordinal")
  fit <- bgms_fit("0.2.0.0", main,
    variable_type = types, num_categories = c(3, 2, 1), baseline_category = c(2, 0, 0),
    category_levels = list(NULL, 0:2, 0:1), blume_capel_shift = c(1, NA, NA)
  )
  fit$posterior_mean_main[1, 2] <- -0.4
  expect_model(pf_ordinal(fit), list(1:4, 0:2, 0:1), function(x) {
    score <- x[1] - 3
    2 * pairs_term(c(score, x[-1])) + 0.1 * score - 0.4 * score^2 + main_term(c(0, x[-1]))
  })
  expect_refusal(pf_ordinal(bgms_fit("0.1.6.1", main, variable_type = types)), "baselines")
  expect_refusal(pf_ordinal(bgms_fit("0.2.0.0", main, variable_type = "continuous")), "continuous")
})
