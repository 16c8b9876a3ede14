# Ground truth: scores, partition functions, marginals, audits and mixing times.

# The fields that the program prints with --json. It prints in the program's words.
report <- function(class, fields) {
  structure(fields, class = c(class, "pf_report"))
}

print.pf_report <- function(x, ...) {
  cat(trimws(attr(x, "text"), "right"), "\n", sep = "")
  invisible(x)
}

estimate <- function(operation, model, fields, options, seed, threads, progress) {
  native(operation, c(fields, list(model = model_pointer(model), options = options, seed = as_seed(seed))),
    threads, progress
  )
}

accuracy <- function(error, confidence) {
  list(error = as_number(error, "error"), confidence = as_number(confidence, "confidence"))
}

pf_score <- function(model, states, observe = "log-weight", ..., error = NULL, confidence = NULL, seed = NULL,
                     threads = NULL, progress = NULL) {
  if (is.null(states) || length(observe) == 0) {
    refuse("there must be states, and an observable to score them by")
  }
  fields <- list(states = as_states(model, states, "the states"), observe = as_texts(observe, "observe"))
  estimate("score", model, c(fields, accuracy(error, confidence)), as_options(...), seed, threads, progress)
}

pf_log_prob <- function(model, states, ...) {
  c(pf_score(model, states, "log-probability", ...))
}

pf_count <- function(model, ..., error = NULL, confidence = NULL, seed = NULL, threads = NULL, progress = NULL) {
  count <- estimate("count", model, accuracy(error, confidence), as_options(...), seed, threads, progress)
  # JSON has no infinity.
  if (identical(count[["count"]], "0")) {
    count[c("ln_z", "ln_z_low", "ln_z_high")] <- -Inf
  }
  report("pf_count", count)
}

pf_marginals <- function(model, pairs = FALSE, ..., error = NULL, confidence = NULL, seed = NULL, threads = NULL,
                         progress = NULL) {
  fields <- c(accuracy(error, confidence), list(pairs = as_pairs(model, pairs)))
  marginals <- estimate("marginals", model, fields, as_options(...), seed, threads, progress)
  report("pf_marginals", named_marginals(marginals, model))
}

# The two columns of each pair in turn, or NULL for all pairs that interact.
as_pairs <- function(model, pairs) {
  if (isTRUE(pairs)) {
    return(NULL)
  }
  if (isFALSE(pairs)) {
    return(integer())
  }
  if (is.atomic(pairs) && is.null(dim(pairs))) {
    pairs <- t(pairs)
  }
  if (!identical(ncol(pairs), 2L)) {
    refuse("pairs must be TRUE, FALSE, two variables, or a matrix with two in each row")
  }
  find_columns(model, as.vector(t(pairs)), "pairs")
}

# Names every probability by its variable and its value, as the user knows them.
named_marginals <- function(marginals, model) {
  values <- stats::setNames(model$answers %||% marginals$values, marginals$labels)
  shown <- Map(`%||%`, model$states %||% list(NULL), values)
  names(shown) <- marginals$labels
  by_value <- function(names, numbers) stats::setNames(numbers[seq_along(names)], names)
  for (field in intersect(c("probabilities", "errors"), names(marginals))) {
    marginals[[field]] <- Map(by_value, shown, marginals[[field]])
  }
  marginals$values <- values
  marginals$means <- mapply(function(values, chances) sum(values * chances), values, marginals$probabilities)
  marginals$pairs <- lapply(marginals[["pairs"]], named_pair, shown, model$answers)
  if (!is.null(model$answers)) {
    # The library's words are about its own values.
    table <- utils::capture.output(print(as.matrix.pf_marginals(marginals)))
    attr(marginals, "text") <- paste(c(sub("\n.*", "", attr(marginals, "text")), table), collapse = "\n")
  }
  marginals
}

named_pair <- function(pair, shown, answers) {
  axes <- shown[pair$labels]
  for (field in intersect(c("probabilities", "errors"), names(pair))) {
    table <- do.call(rbind, pair[[field]])[seq_along(axes[[1]]), seq_along(axes[[2]]), drop = FALSE]
    pair[[field]] <- structure(table, dimnames = axes)
  }
  if (!is.null(answers)) {
    pair[c("agreement", "moment", "correlation")] <- pair_summaries(pair$probabilities, axes[[1]], axes[[2]])
  }
  pair
}

pair_summaries <- function(law, first, second) {
  cells <- expand.grid(first, second)
  correlation <- stats::cov.wt(cells, as.vector(law), cor = TRUE, method = "ML")$cor[1, 2]
  list(sum(law[cells[[1]] == cells[[2]]]), sum(law * cells[[1]] * cells[[2]]), if (is.finite(correlation)) correlation)
}

as.matrix.pf_marginals <- function(x, ...) {
  values <- unique(unlist(lapply(x$probabilities, names)))
  if (all(grepl("^-?[0-9]+$", values))) {
    values <- values[order(as.numeric(values))]
  }
  table <- matrix(0, length(x$labels), length(values), dimnames = list(x$labels, values))
  for (variable in seq_along(x$labels)) {
    table[variable, names(x$probabilities[[variable]])] <- x$probabilities[[variable]]
  }
  table
}

pf_audit <- function(model, samples, ..., log_q = NULL, row_weights = NULL, false_alarm = NULL, exact_rows = NULL,
                     ordered = NULL, seed = NULL, threads = NULL, progress = NULL) {
  per_row <- function(numbers, name) {
    if (!is.null(numbers) && (!is.numeric(numbers) || length(numbers) != NROW(samples))) {
      refuse(name, " must hold a number for each of the ", NROW(samples), " rows")
    }
    if (!is.null(numbers)) as.double(numbers)
  }
  fields <- list(
    log_q = per_row(log_q, "log_q"), weights = per_row(row_weights, "row_weights"),
    states = as_states(model, samples %||% refuse("there are no samples"), "the samples"),
    false_alarm = as_number(false_alarm, "false_alarm"), exact_rows = as_whole(exact_rows, "exact_rows"),
    ordered = as_flag(ordered, "ordered")
  )
  audit <- estimate("audit", model, fields, as_options(...), seed, threads, progress)
  as_row <- function(check) list2DF(lapply(check, `%||%`, NA_real_))
  audit$checks <- do.call(rbind, lapply(audit$checks, as_row))
  report("pf_audit", audit)
}

pf_mixing <- function(x, chain = NULL, tv = NULL, start = NULL, floor = NULL, steps = NULL, threads = NULL) {
  fields <- list(tv = as_number(tv, "tv"), floor = as_number(floor, "floor"), steps = as_whole(steps, "steps"))
  if (inherits(x, "pf_model")) {
    fields$model <- pointer(x)
    fields$chain <- as_word(chain, "chain")
    fields$start <- if (!is.null(start)) paste(as_states(x, start, "the start"), collapse = ",")
  } else if (is.null(chain)) {
    fields$matrix <- matrix_source(x)
    fields$start <- as_word(start_label(fields$matrix, start), "start")
  } else {
    refuse("a matrix is its own chain, so it takes no chain=")
  }
  mixing <- native("mixing", fields, threads)
  mixing$stationary <- structure(do.call(rbind, mixing$stationary), dimnames = list(NULL, mixing$labels))
  mixing$classes <- lapply(mixing$classes, function(class) replace(class, "states", list(class$states + 1)))
  mixing$absorption <- lapply(mixing$absorption, function(fate) replace(fate, "state", fate$state + 1))
  report("pf_mixing", mixing)
}

start_label <- function(matrix, start) {
  if (!is.numeric(start)) {
    return(start)
  }
  place <- as_integers(start, "start", 1, matrix$size)
  (matrix$rows %||% matrix$columns)[place] %||% as.character(place)
}
