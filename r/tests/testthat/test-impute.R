test_that("completions have the conditional law of their own row", {
  data <- rbind(c(1, NA, NA), c(NA, 0, 1), c(0, 1, 0))[rep(1:3, 500), ]
  completed <- pf_impute(network, data, m = 4, seed = 1)
  expect_length(completed, 4)
  rows <- do.call(rbind, completed)
  row <- rep(1:3, 2000)
  expect_law(rows[row == 1, ], enumerate(list(1, 0:1, 0:1), network_log_weight))
  expect_law(rows[row == 2, ], enumerate(list(0:1, 0, 1), network_log_weight))
  expect_equal(unique(rows[row == 3, ]), rbind(c(0, 1, 0)))
  expect_false(identical(completed[[1]], completed[[2]]))
})

test_that("a data frame keeps its columns, types and levels", {
  data <- data.frame(
    worry = ordered(c("often", NA, NA), c("rarely", "often")), id = c("a", NA, "c"),
    `low mood` = c(NA, TRUE, FALSE), insomnia = c(1L, NA, 0L), check.names = FALSE, row.names = c("x", "y", "z")
  )
  completed <- pf_impute(network, data, seed = 5)[[1]]
  expect_identical(lapply(completed, attributes), lapply(data, attributes))
  expect_identical(lapply(completed, typeof), lapply(data, typeof))
  expect_identical(completed["id"], data["id"])
  plain <- pf_impute(network, rbind(c(1, NA, 1), c(NA, 1, NA), c(0, 0, NA)), seed = 5)[[1]]
  expect_equal(cbind(completed$insomnia, completed$`low mood`, as.integer(completed$worry) - 1), plain)
})

test_that("a factor's levels are matched by name, or must be as many as the values", {
  model <- pf_ordinal(weights / 3, rbind(c(0.1, -2), c(-0.5, -1), c(0.2, NA)))
  data <- stats::setNames(data.frame(factor(c(2, NA)), NA, factor(c(NA, "yes"), c("no", "yes"))), symptoms)
  completed <- pf_impute(model, data, seed = 1)[[1]]
  expect_equal(levels(completed$insomnia), c("0", "1", "2"))
  expect_equal(as.character(completed$insomnia[1]), "2")
  expect_false(anyNA(completed))
  data$insomnia <- factor(c("no", "yes"))
  expect_refusal(pf_impute(model, data), "insomnia is a factor of 2 levels, but its values are 0, 1, 2")
})

test_that("a bad row is named", {
  expect_refusal(pf_impute(network, rbind(c(1, 1, NA), c(2, NA, 0))), "row 2")
  expect_error(pf_impute(pf_hardcore("path:3", 1), rbind(c(1, 1, NA))), "row 1", class = "perfecta_infeasible")
  expect_refusal(pf_impute(network, data.frame(insomnia = 1, worry = NA)), "\"low mood\" is missing")
})

test_that("the states of a Bayesian network go by their names", {
  path <- tempfile(fileext = ".bif")
  writeLines(c(
    "network garden { }",
    "variable rain { type discrete [ 2 ] { yes, no }; }",
    "variable grass { type discrete [ 2 ] { wet, dry }; }",
    "probability ( rain ) { table 0.2, 0.8; }",
    "probability ( grass | rain ) { (yes) 1.0, 0.0; (no) 0.0, 1.0; }"
  ), path)
  model <- pf_load(path)
  expect_equal(simulate(pf_given(model, rain = "no"))$grass, factor("dry", c("wet", "dry")))
  data <- data.frame(rain = factor(c("no", "yes", NA)), grass = c(NA, NA, "wet"))
  expect_equal(
    pf_impute(model, data)[[1]], data.frame(rain = factor(c("no", "yes", "yes")), grass = c("dry", "wet", "wet"))
  )
  expect_refusal(pf_given(model, rain = 1), "rain cannot be 1")
})
