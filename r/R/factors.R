# Models that are tables of weights, in R or in a file.

pf_load <- function(path, evidence = NULL, beta = NULL, all_variables = FALSE) {
  fields <- as_source(path)
  fields$evidence <- if (!is.null(evidence)) as_source(evidence)
  fields$beta <- as_number(beta, "beta")
  fields$all_variables <- as_flag(all_variables, "all_variables")
  model <- new_model("load", fields)
  model["states"] <- list(native("state-names", list(model = pointer(model))))
  model
}

pf_factor_graph <- function(factors) {
  if (!is.list(factors) || length(factors) == 0) {
    refuse("factors must be a list of arrays")
  }
  axes <- do.call(c, unname(Map(factor_axes, factors, seq_along(factors))))
  states <- axes[!duplicated(names(axes))]
  labels <- names(states)
  convert <- function(table, number) {
    scope <- match(names(dimnames(table)), labels)
    places <- unname(Map(match, states[scope], dimnames(table)))
    if (anyNA(unlist(places)) || any(lengths(places) != dim(table))) {
      refuse("factor ", number, " gives a variable other values than an earlier factor does")
    }
    table <- do.call(`[`, c(list(table), places, drop = FALSE))
    list(scope = scope, cells = as_array(table, paste("factor", number))$cells)
  }
  are_numbers <- vapply(states, function(names) all(grepl("^-?[0-9]{1,9}$", names)), NA)
  values <- function(names, are_numbers) list(values = if (are_numbers) as.integer(names) else seq_along(names) - 1L)
  fields <- list(
    labels = as_texts(labels, "a variable's name"),
    variables = Map(values, states, are_numbers),
    factors = Map(convert, factors, seq_along(factors))
  )
  states[are_numbers] <- list(NULL)
  new_model("factor-graph", fields, states = if (!all(are_numbers)) unname(states))
}

factor_axes <- function(table, number) {
  axes <- if (is.array(table)) dimnames(table)
  is_named <- length(axes) > 0 && sum(nzchar(names(axes))) == length(axes) && all(lengths(axes) > 0)
  if (!is_named || any(vapply(axes, anyDuplicated, 0L) > 0)) {
    refuse("factor ", number, " must be an array whose dimnames name its variables and their distinct values")
  }
  axes
}
