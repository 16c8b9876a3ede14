# A constructor for each of the library's kinds. A test holds their arguments against its table.

pf_ising <- function(graph, field = NULL, coupling = NULL, beta = NULL, spins = NULL, diagonal = NULL,
                     weight = "weight") {
  arguments <- as.list(environment())
  if (inherits(graph, "IsingFit")) {
    arguments <- with_fit(arguments, isingfit_arguments(graph))
  }
  constructed("ising", arguments)
}

pf_ordinal <- function(graph, thresholds = NULL, coupling = NULL, beta = NULL, diagonal = NULL, weight = "weight") {
  arguments <- as.list(environment())
  if (!inherits(graph, "bgms")) {
    return(constructed("ordinal", arguments))
  }
  fit <- bgms_parameters(graph)
  constructed("ordinal", with_fit(arguments, fit[c("graph", "thresholds")]), fit$answers)
}

pf_potts <- function(graph, q, coupling, field = NULL, beta = NULL, interaction = NULL, weight = "weight") {
  constructed("potts", as.list(environment()))
}

pf_blume_capel <- function(graph, values, field = NULL, quadratic = NULL, coupling = NULL, diagonal = NULL,
                           weight = "weight") {
  constructed("blume-capel", as.list(environment()))
}

pf_rbm <- function(weights, visible_bias = NULL, hidden_bias = NULL, spins = NULL, beta = NULL) {
  constructed("rbm", as.list(environment()))
}

pf_coloring <- function(graph, q, lists = NULL) {
  constructed("coloring", as.list(environment()))
}

pf_hardcore <- function(graph, fugacity) {
  constructed("hardcore", as.list(environment()))
}

pf_two_spin <- function(graph, beta, gamma, lambda) {
  constructed("two-spin", as.list(environment()))
}

pf_matching <- function(graph, fugacity) {
  constructed("matching", as.list(environment()))
}

pf_dimers <- function(graph, weight = "weight") {
  constructed("dimers", as.list(environment()))
}

pf_sink_free <- function(graph) {
  constructed("sink-free", as.list(environment()))
}

# An argument that the user left out is an empty symbol here, and the library says whether it is needed.
constructed <- function(kind, arguments, answers = NULL) {
  is_weight <- names(arguments) == "weight"
  is_given <- !is_weight & !vapply(arguments, is.symbol, NA)
  specified(kind, arguments[is_given], if (any(is_weight)) arguments[["weight"]] else "weight", answers)
}
