expect_network <- function(graph, ...) {
  model <- pf_ising(graph, thresholds, spins = "01", ...)
  states <- structure(network_law$states, dimnames = list(NULL, symptoms))
  testthat::expect_equal(pf_score(model, states), pf_score(network, states))
}

edges <- data.frame(from = symptoms[c(3, 1, 2)], to = symptoms[c(2, 3, 1)], weight = c(0.4, -0.7, 1.5))

test_that("matrices and data frames give one network", {
  expect_network(weights[c(2, 3, 1), ])
  expect_network(weights * upper.tri(weights))
  expect_network(as.data.frame(weights))
  expect_network(data.frame(weights))
  expect_network(edges)
  expect_network(pf_graph(edges))
  expect_equal(colnames(pf_sample(pf_ising(unname(weights), spins = "01"))), c("1", "2", "3"))
  expect_equal(pf_edges(cbind(c(1, 2, 1e5), c(2, 3, 3)))$to, factor(c(2, 3, "100000"), c(1:3, "100000")))
  expect_equal(pf_edges(transform(edges, weight = 1 / 3))$weight, rep(1 / 3, 3), tolerance = 0)
})

test_that("doubts about weights are errors in R's spelling", {
  names(edges)[3] <- "strength"
  edges$distance <- 1:3
  expect_refusal(pf_ising(edges), "give weight=NAME, or weight=NULL")
  expect_network(edges, weight = "strength")
  expect_equal(pf_edges(pf_ising(edges, weight = NULL))$weight, c(1, 1, 1))
  expect_equal(pf_edges(pf_ising(weights, weight = NULL))$weight, c(1, 1, 1))
  expect_refusal(pf_ising(replace(weights, 2, 1), spins = "01"), "must be symmetric")
  expect_refusal(pf_ising(matrix(0, 3, 4)), "must be square")
  expect_refusal(pf_ising(weights + diag(3), spins = "01"), "diagonal=\"field\"")
  expect_network(weights + diag(3), diagonal = "ignore")
})

test_that("a field declares the isolated vertices of a table of edges", {
  expect_warning(model <- pf_ising(edges, c(thresholds, alone = 2)), "isolated", class = "perfecta_note")
  expect_equal(pf_marginals(model)$means[["alone"]], tanh(2))
})

test_that("every class of Matrix gives all its cells", {
  skip_if_not_installed("Matrix")
  expect_network(Matrix::Matrix(weights, sparse = TRUE))
  expect_network(Matrix::Matrix(weights, sparse = FALSE))
  expect_network(Matrix::Matrix(weights[c(2, 3, 1), ], sparse = TRUE))
  expect_equal(nrow(pf_edges(Matrix::sparseMatrix(1:2, 2:3, dims = c(3, 3)))), 2)
  expect_length(pf_mixing(Matrix::Diagonal(3))$classes, 3)
})

test_that("igraph's names and weights are used", {
  skip_if_not_installed("igraph")
  graph <- igraph::graph_from_data_frame(edges, directed = FALSE)
  expect_network(graph)
  expect_equal(pf_count(pf_coloring(igraph::make_ring(5), 3))$count, "30")
  expect_equal(pf_count(pf_hardcore(igraph::make_empty_graph(3), 1))$count, "8")
  expect_refusal(pf_ising(igraph::set_vertex_attr(graph, "threshold", value = 1:3)), "threshold")
  graph <- igraph::set_edge_attr(graph, "weight", 1, NA)
  expect_refusal(pf_ising(graph), "finite number on every edge")
  expect_equal(pf_count(pf_coloring(graph, 3))$count, "6")
})

test_that("spdep's lists may have a region without neighbours", {
  neighbours <- structure(list(2L, c(1L, 4L), 0L, 2L), class = "nb", region.id = c("n", "e", "s", "w"))
  expect_equal(rownames(pf_edges(neighbours)), c("n-e", "e-w"))
  expect_equal(colnames(pf_sample(pf_potts(neighbours, 3, 0.5))), c("n", "e", "s", "w"))
  weighted <- function(...) structure(list(neighbours = neighbours, weights = list(...)), class = c("listw", "nb"))
  expect_equal(pf_edges(pf_potts(weighted(2, c(2, 3), NULL, 3), 3, 1))$weight, c(2, 3))
  expect_refusal(pf_potts(weighted(1, c(0.5, 0.5), NULL, 1), 3, 1), "must be symmetric")
})

test_that("labels keep their characters", {
  labels <- c("m\u00fcde", "a \"b\", c", "NA")
  graph <- data.frame(from = c(iconv(labels[1], "UTF-8", "latin1"), labels[2]), to = labels[2:3])
  expect_equal(colnames(pf_sample(pf_hardcore(graph, 1))), labels)
})
