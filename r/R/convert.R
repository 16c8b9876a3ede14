# Users' arguments as the plain vectors that the library takes. NULL stays NULL, and stands for its default.

as_flag <- function(value, name) {
  if (!is.null(value) && !isTRUE(value) && !isFALSE(value)) {
    refuse(name, " must be TRUE or FALSE")
  }
  value
}

as_number <- function(value, name) {
  if (is.null(value)) {
    return(NULL)
  }
  if (!is.numeric(value) || length(value) != 1 || is.na(value)) {
    refuse(name, " must be one number")
  }
  as.double(value)
}

are_whole <- function(values, least, most) {
  is.numeric(values) && !anyNA(values) && all(values >= least & values <= most) &&
    (is.integer(values) || all(values == trunc(values)))
}

as_whole <- function(value, name, most = 2^53) {
  if (is.null(value)) {
    return(NULL)
  }
  if (length(value) != 1 || !are_whole(value, 0, most)) {
    refuse(name, " must be one whole number from 0 to ", format(most, scientific = FALSE))
  }
  as.double(value)
}

as_count <- function(value, name) {
  as_whole(value %||% NA, name)
}

as_integers <- function(values, name, least = -.Machine$integer.max, most = .Machine$integer.max) {
  if (is.null(values)) {
    return(NULL)
  }
  if (anyNA(values)) {
    refuse(name, " must not be missing (NA)")
  }
  if (!are_whole(values, least, most)) {
    refuse(name, " must be whole numbers from ", least, " to ", most)
  }
  as.integer(values)
}

as_texts <- function(values, name) {
  if (is.null(values)) {
    return(NULL)
  }
  # as.character() writes 100000 as 1e+05.
  texts <- if (is.double(values) && are_whole(values, -2^53, 2^53)) sprintf("%.0f", values) else as.character(values)
  texts <- enc2utf8(texts)
  if (anyNA(values) || !all(validUTF8(texts))) {
    refuse(name, " must be valid text, and not NA")
  }
  texts
}

as_word <- function(value, name) {
  if (!is.null(value) && !is_text(value)) {
    refuse(name, " must be one string")
  }
  as_texts(value, name)
}

is_text <- function(value) {
  is.character(value) && length(value) == 1 && is.null(dim(value))
}

# Without a seed, 52 bits of R's own generator make one, so that set.seed() governs the rows.
as_seed <- function(seed) {
  if (is_text(seed)) {
    return(as_word(seed, "seed"))
  }
  seed <- as_whole(seed, "seed") %||% sum(floor(stats::runif(2) * 2^26) * c(1, 2^26))
  sprintf("%.0f", seed)
}

# The options of a plan as text, which the library reads.
as_options <- function(...) {
  options <- Filter(Negate(is.null), list(...))
  if (sum(nzchar(names(options))) < length(options)) {
    refuse("every further argument needs its name, such as seed = 1")
  }
  for (name in names(options)) {
    if (!is.atomic(options[[name]]) || length(options[[name]]) != 1) {
      refuse(name, " must be one number or string")
    }
    options[[name]] <- as_texts(options[[name]], name)
  }
  options
}

# A vector, an array or a data frame, with its cells in the library's order: the last axis changes fastest.
as_array <- function(value, name) {
  if (is.data.frame(value)) {
    value <- as.matrix(with_row_labels(value))
  } else if (inherits(value, "Matrix")) {
    value <- Matrix::as.matrix(value)
  }
  if (!is.numeric(value) && !is.logical(value)) {
    refuse(name, " must hold numbers, not ", if (is.array(value)) typeof(value) else class(value)[1])
  }
  axes <- length(dim(value))
  if (axes < 2) {
    return(list(cells = as.double(value), shape = length(value), rows = as_texts(names(value), "a name")))
  }
  list(
    cells = as.double(aperm(value)),
    shape = dim(value),
    rows = as_texts(rownames(value), "a row's name"),
    columns = as_texts(dimnames(value)[[axes]], "a column's name")
  )
}

# read.csv() leaves the labels of the rows in a first column of text.
with_row_labels <- function(frame) {
  if (ncol(frame) < 2 || !(is.character(frame[[1]]) || is.factor(frame[[1]]))) {
    return(frame)
  }
  cells <- as.matrix(frame[-1])
  rownames(cells) <- as.character(frame[[1]])
  cells
}

# A generator's name or a path. A file's bytes are kept, so that a saved model does not need the file.
as_source <- function(name) {
  name <- as_word(name, "a file's name")
  is_file <- file.exists(name) && !dir.exists(name)
  list(type = "text", name = name, bytes = if (is_file) readBin(name, "raw", file.size(name)))
}
