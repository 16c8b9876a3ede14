# States as users hold them, and as the library does.

# The values that a variable can take.
possible_values <- function(model, column) {
  if (!is.null(model$answers)) {
    return(seq_along(model$answers[[column]]) - 1L)
  }
  values <- native("values", list(model = pointer(model), column = column))
  if (!identical(model$fields$kind, "ordinal")) {
    return(values)
  }
  # Every item has a value for every category, and one that it lacks has no weight.
  states <- matrix(0L, length(variables(model)$labels), length(values))
  states[column, ] <- values
  built <- if (is.null(model$clamps)) pointer(model) else build_model(replace(model, "clamps", list(NULL)))$pointer
  values[is.finite(native("score", list(model = built, states = states, observe = "log-weight")))]
}

# How a vector of a user's holds one variable: the `shown` values, and the library's `codes` for them. It is NULL where
# the two are the same.
codec <- function(model, column, vector, label) {
  answers <- model$answers[[column]]
  states <- model$states[[column]]
  if (is.numeric(vector) || (is.logical(vector) && all(is.na(vector)))) {
    # A state that has a name is known by that alone, since the 1 of yes and no would be taken for yes.
    answers <- states %||% answers
    return(if (!is.null(answers)) list(shown = answers, codes = seq_along(answers) - 1L))
  }
  codes <- possible_values(model, column)
  names <- states %||% as.character(answers %||% codes)
  list(shown = shown_values(vector, names, !is.null(states), label), codes = codes)
}

# Levels that are not the values' own names stand for the values in order.
shown_values <- function(vector, names, are_required, label) {
  if (is.logical(vector)) {
    return(shown_flags(names, are_required, label))
  }
  if (!is.factor(vector) && !is.character(vector)) {
    refuse(label, " must hold numbers, a factor or strings, not ", class(vector)[1])
  }
  levels <- levels(vector)
  if (are_required || all(levels %in% names)) {
    return(names)
  }
  if (length(levels) != length(names)) {
    refuse(label, " is a factor of ", length(levels), " levels, but its values are ", toString(names, width = 80))
  }
  levels
}

shown_flags <- function(names, are_required, label) {
  if (are_required && setequal(toupper(names), c("FALSE", "TRUE"))) {
    return(toupper(names) == "TRUE")
  }
  if (are_required || length(names) != 2) {
    refuse(label, " is TRUE or FALSE, but its values are ", toString(names, width = 80))
  }
  c(FALSE, TRUE)
}

encoded <- function(vector, codec, label) {
  if (is.null(codec)) {
    return(vector)
  }
  places <- match(vector, codec$shown)
  strays <- vector[is.na(places) & !is.na(vector)]
  if (length(strays) > 0) {
    refuse(label, " cannot be ", as.character(strays[1]), "; its values are ", toString(codec$shown, width = 80))
  }
  codec$codes[places]
}

decoded <- function(values, codec) {
  if (is.null(codec)) values else codec$shown[match(values, codec$codes)]
}

# A matrix or a data frame of states: its `cells`, with a row for each variable and a column for each state, and for
# each variable its place among the table's `columns` and its entry of `codecs`.
read_states <- function(model, table, name) {
  if (!is.matrix(table) && !is.data.frame(table)) {
    refuse(name, " must be a matrix or a data frame with a column for each variable, not this ", class(table)[1])
  }
  labels <- variables(model)$labels
  columns <- seq_along(labels)
  if (!is.null(colnames(table))) {
    columns <- native("match", list(model = pointer(model), names = as_texts(colnames(table), "a column's name")))
  } else if (ncol(table) != length(labels)) {
    refuse(name, " must have a column for each of the ", length(labels), " variables, not ", ncol(table))
  }
  if (is.matrix(table) && is.numeric(table) && is.null(model$answers)) {
    return(list(cells = t(table[, columns, drop = FALSE]), columns = columns))
  }
  cells <- matrix(NA_real_, length(labels), nrow(table))
  codecs <- vector("list", length(labels))
  for (variable in seq_along(labels)) {
    vector <- table_column(table, columns[variable])
    codecs[variable] <- list(codec(model, variable, vector, labels[variable]))
    cells[variable, ] <- encoded(vector, codecs[[variable]], labels[variable])
  }
  list(cells = cells, columns = columns, codecs = codecs)
}

table_column <- function(table, column) {
  if (is.data.frame(table)) table[[column]] else table[, column]
}

# Whole states, one after the other. A vector or a list is one state.
as_states <- function(model, states, name) {
  if (is.null(states)) {
    return(NULL)
  }
  if (is.null(dim(states)) && (is.atomic(states) || is.list(states))) {
    states <- if (is.list(states)) list2DF(states) else t(states)
  }
  as_integers(read_states(model, states, name)$cells, name)
}

# Rows of the library's values, with a fit's answers in their place.
with_answers <- function(model, rows, columns = NULL) {
  answers <- if (is.null(columns)) model$answers else model$answers[columns]
  for (column in seq_along(answers)) {
    rows[, column] <- answers[[column]][rows[, column] + 1L]
  }
  rows
}
