# Models of any kind, and evidence on them.

pf_model <- function(.kind, ..., weight = "weight") {
  arguments <- list(...)
  if (sum(nzchar(names(arguments))) < length(arguments)) {
    refuse("every argument of pf_model() but the kind needs its name")
  }
  specified(as_word(.kind, "the kind"), arguments, weight)
}

# A model of one of the library's kinds. Each argument is converted as its form in the library's table says.
specified <- function(kind, arguments, weight = "weight", answers = NULL) {
  arguments <- Filter(Negate(is.null), arguments)
  kind <- native("kind", list(kind = kind, names = names(arguments)))
  forms <- kinds()[[kind]]
  diagonal <- as_word(arguments[["diagonal"]], "diagonal")
  convert <- function(value, name) {
    form <- forms[[name]]$form
    if (form %in% c("graph", "network")) {
      list(graph = as_graph(value, weight, list(is_network = form == "network", diagonal = diagonal)))
    } else if (form == "word") {
      list(type = "word", word = as_word(value, name))
    } else if (is_text(value)) {
      as_source(value)
    } else if (form == "lists") {
      list(lists = as_lists(value, name))
    } else {
      as_array(value, name)
    }
  }
  new_model("specify", list(kind = kind, arguments = Map(convert, arguments, names(arguments))), answers = answers)
}

kinds <- local({
  table <- NULL
  function() table <<- table %||% native("kinds")
})

as_lists <- function(lists, name) {
  if (!is.list(lists)) {
    refuse(name, " must be a list, with the values that each vertex may take")
  }
  names(lists) <- as_texts(names(lists), "a name")
  lapply(lists, function(values) list(values = as_integers(values, paste("the values of", name), least = 0)))
}

# `answers` holds, for each variable, the numbers that users see in place of its values 0, 1, and so on. `states` holds
# their names. Either may be NULL.
new_model <- function(operation, fields, answers = NULL, states = NULL) {
  new_built("pf_model", operation = operation, fields = fields, answers = answers, states = states)
}

build_model <- function(model) {
  fields <- model$fields
  if (!is.null(fields$arguments$graph)) {
    fields$arguments$graph$graph <- pointer(fields$arguments$graph$graph)
  }
  built <- native(model$operation, fields)
  if (is.null(model$clamps)) built else native("given", c(list(model = built$pointer), model$clamps))
}

model_pointer <- function(model) {
  if (!inherits(model, "pf_model")) {
    refuse("expected a model, such as pf_ising() makes, not this ", class(model)[1])
  }
  pointer(model)
}

# The `labels` of the variables, and the `shape` of their lattice.
variables <- function(model) {
  variables <- native("variables", list(model = model_pointer(model)))
  list(labels = as.character(variables$labels), shape = variables$shape)
}

# The columns of some variables. As everywhere in R, a string is a name and a number is a position.
find_columns <- function(model, which, name) {
  if (is.numeric(which)) {
    return(as_integers(which, name, 1, length(variables(model)$labels)))
  }
  if (!is.character(which) && !is.factor(which)) {
    refuse(name, " must hold the names or the positions of variables")
  }
  native("find", list(model = model_pointer(model), names = as_texts(which, name)))
}

pf_given <- function(.model, ...) {
  given <- as_evidence(list(...))
  if (sum(nzchar(names(given))) < length(given)) {
    refuse("each value needs the name of its variable, as in pf_given(model, insomnia = 1)")
  }
  columns <- find_columns(.model, as.character(names(given)), "a variable's name")
  encode <- function(value, column, label) {
    if (length(value) != 1) refuse(label, " must be given one value")
    encoded(value, codec(.model, column, value, label), label)
  }
  values <- as.double(unlist(Map(encode, given, columns, names(given))))
  is_known <- !is.na(values)
  clamps <- list(columns = columns[is_known], values = as_integers(values[is_known], "the given values"))
  built <- native("given", c(list(model = pointer(.model)), clamps))
  .model$clamps <- Map(c, clamps, .model$clamps %||% list(NULL))
  .model$cache <- list2env(built, parent = emptyenv())
  .model
}

# An argument without a name is a vector, a list or a data frame of values that have names.
as_evidence <- function(arguments) {
  has_name <- nzchar(names(arguments) %||% character(length(arguments)))
  c(arguments[has_name], do.call(c, lapply(unname(arguments[!has_name]), as.list)))
}

print.pf_model <- function(x, ...) {
  cat("<", model_words(x), ">\n", sep = "")
  invisible(x)
}

model_words <- function(model) {
  words <- model$cache$words
  if (is.null(model$answers)) words else paste0(sub(", values [^,]*$", "", words), ", answers as in the fit")
}

summary.pf_model <- function(object, n = 1000, ...) {
  structure(list(model = model_words(object), plan = pf_plan(object, n, ...)), class = "summary.pf_model")
}

print.summary.pf_model <- function(x, ...) {
  cat("<", x$model, ">\n", sep = "")
  print(x$plan)
  invisible(x)
}
