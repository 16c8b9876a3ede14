# Completing tables with missing answers.

pf_impute <- function(model, data, m = 1, ..., seed = NULL, threads = NULL, progress = NULL) {
  states <- read_states(model, data, "the data")
  fields <- list(
    model = pointer(model), cells = as.double(states$cells), m = as_count(m, "m"), options = as_options(...),
    seed = as_seed(seed)
  )
  rows <- native("impute", fields, threads, progress)
  is_missing <- is.na(states$cells)
  incomplete <- which(rowSums(is_missing) > 0)
  complete <- function(completion) {
    for (variable in incomplete) {
      gaps <- which(is_missing[variable, ])
      # The library gives all completions of one row before those of the next.
      values <- decoded(rows[(gaps - 1) * m + completion, variable], states$codecs[[variable]])
      column <- states$columns[variable]
      if (is.data.frame(data)) {
        data[[column]] <- filled(data[[column]], gaps, values, states$codecs[[variable]])
      } else {
        data[gaps, column] <- values
      }
    }
    data
  }
  structure(lapply(seq_len(m), complete), receipt = attr(rows, "receipt"))
}

# A factor whose levels name some of the values gains the others, in the values' order.
filled <- function(vector, gaps, values, codec) {
  if (is.factor(vector) && !all(codec$shown %in% levels(vector))) {
    vector <- factor(vector, union(codec$shown, levels(vector)))
  }
  vector[gaps] <- values
  vector
}
