# Graphs, from every kind of object that can stand for one.

pf_graph <- function(graph, weight = "weight", delimiter = NULL, header = NULL) {
  as_graph(graph, weight, list(delimiter = as_word(delimiter, "delimiter"), header = as_flag(header, "header")))
}

as_graph <- function(graph, weight, keywords) {
  if (inherits(graph, "pf_graph")) {
    if (identical(weight, "weight")) {
      return(graph)
    }
    source <- graph$source
  } else {
    source <- graph_source(graph)
  }
  keywords <- Filter(Negate(is.null), keywords)
  source[names(keywords)] <- keywords
  source$weight <- as_word(weight, "weight")
  new_built("pf_graph", source = source)
}

build_graph <- function(graph) {
  native("graph", graph$source)
}

graph_source <- function(graph) {
  if (is_text(graph)) {
    as_source(graph)
  } else if (inherits(graph, "igraph")) {
    igraph_source(graph)
  } else if (inherits(graph, "nb")) {
    neighbours_source(graph)
  } else if (is_edge_list(graph)) {
    edge_list_source(graph)
  } else if (is.matrix(graph) || is.data.frame(graph) || inherits(graph, "Matrix")) {
    matrix_source(graph)
  } else {
    refuse(
      "a graph is a matrix, a data frame of edges, an igraph graph, a list of neighbours, a file or a ",
      "generator such as \"torus:8x8\", not this ", class(graph)[1]
    )
  }
}

# A data frame without row names may be a matrix too, and the reader of files tells which it is.
is_edge_list <- function(table) {
  if (is.data.frame(table)) {
    nrow(table) != ncol(table) || !is.character(attr(table, "row.names")) || !all(vapply(table, is.numeric, NA))
  } else {
    is.matrix(table) && ncol(table) == 2 && (nrow(table) != 2 || is.character(table))
  }
}

# The table goes to the library as CSV, so that it means what the same file means to the program.
edge_list_source <- function(table) {
  if (is.matrix(table)) {
    table <- data.frame(from = table[, 1], to = table[, 2])
  }
  quoted <- function(texts) sprintf("\"%s\"", gsub("\"", "\"\"", as_texts(texts, "a label"), fixed = TRUE))
  cells <- function(column) {
    if (is.list(column) || !is.null(dim(column))) {
      refuse("each column of a table of edges must be a plain vector")
    }
    texts <- character(length(column))
    known <- column[!is.na(column)]
    texts[!is.na(column)] <- if (is.numeric(known)) sprintf("%.17g", as.double(known)) else quoted(known)
    texts
  }
  lines <- c(paste(quoted(names(table)), collapse = ","), do.call(paste, c(unname(lapply(table, cells)), sep = ",")))
  bytes <- charToRaw(paste0(lines, "\n", collapse = ""))
  list(type = "text", name = "the table as CSV", bytes = bytes, delimiter = ",", header = TRUE)
}

matrix_source <- function(matrix) {
  source <- if (inherits(matrix, "sparseMatrix")) sparse_source(matrix) else as_array(matrix, "the matrix")
  if (length(source$shape) != 2 || source$shape[1] != source$shape[2]) {
    refuse("the matrix is ", paste(source$shape, collapse = " x "), ", but it must be square")
  }
  c(source, list(type = "matrix", size = as.double(source$shape[1])))
}

# A symmetric matrix stores one triangle, and a triangular one may leave out its diagonal. A general one has all cells.
sparse_source <- function(matrix) {
  cells <- methods::as(methods::as(methods::as(matrix, "dMatrix"), "generalMatrix"), "TsparseMatrix")
  list(
    from = cells@i + 1L, to = cells@j + 1L, cells = cells@x, shape = cells@Dim,
    rows = as_texts(cells@Dimnames[[1]], "a row's name"), columns = as_texts(cells@Dimnames[[2]], "a column's name")
  )
}

igraph_source <- function(graph) {
  ends <- igraph::as_edgelist(graph, names = FALSE)
  attribute <- function(values) list(numbers = if (is.numeric(values)) as.double(values))
  list(
    type = "edges", size = as.double(igraph::vcount(graph)), from = as.integer(ends[, 1]), to = as.integer(ends[, 2]),
    labels = as_texts(igraph::vertex_attr(graph, "name"), "a vertex's name"),
    attributes = lapply(igraph::edge_attr(graph), attribute), vertex_attributes = igraph::vertex_attr_names(graph)
  )
}

# spdep's `nb` lists the neighbours of each region, or a single 0 for none. A `listw` adds their weights.
neighbours_source <- function(graph) {
  has_weights <- inherits(graph, "listw")
  neighbours <- if (has_weights) graph$neighbours else graph
  labels <- as_texts(attr(neighbours, "region.id"), "a region's id")
  size <- length(neighbours)
  to <- as_integers(unlist(neighbours, use.names = FALSE), "the neighbours", 0, size)
  from <- rep(seq_len(size), lengths(unclass(neighbours)))
  source <- list(size = as.double(size), from = from[to > 0], to = to[to > 0])
  if (!is.null(labels) && length(labels) != size) {
    refuse("there are ", size, " regions, but ", length(labels), " ids")
  }
  if (!has_weights) {
    return(c(source, list(type = "edges", labels = labels, attributes = list())))
  }
  weights <- as.double(unlist(graph$weights))
  if (length(weights) != length(source$to)) {
    refuse("there are ", length(source$to), " neighbours, but ", length(weights), " weights")
  }
  c(source, list(type = "matrix", cells = weights, columns = labels))
}

pf_edges <- function(graph) {
  graph <- if (inherits(graph, "pf_model")) graph$fields$arguments$graph$graph else pf_graph(graph)
  if (is.null(graph)) {
    refuse("this model is not on a graph")
  }
  edges <- native("edges", list(graph = pointer(graph)))
  vertices <- as.character(edges$vertices)
  data.frame(
    from = factor(vertices[edges$from], vertices), to = factor(vertices[edges$to], vertices),
    weight = edges$weight, row.names = edges$labels
  )
}

print.pf_graph <- function(x, ...) {
  cat("<graph: ", x$cache$words, ">\n", sep = "")
  invisible(x)
}
