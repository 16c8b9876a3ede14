# Rows, and plans for them.

request <- function(model, n, only = NULL, window = NULL, offset = NULL, options = list()) {
  list(
    model = model_pointer(model),
    n = as_count(n, "n"),
    only = if (!is.null(only)) find_columns(model, only, "only"),
    window = as_integers(window, "the sides of the window", least = 1),
    offset = if (!is.null(offset)) as.double(as_integers(offset, "the offset")),
    options = options
  )
}

draw <- function(model, request, seed, observe, threads, progress) {
  if (!is.null(observe) && length(observe) == 0) {
    refuse("observe must name an observable")
  }
  request <- c(request, list(seed = as_seed(seed), observe = as_texts(observe, "observe")))
  rows <- native("sample", request, threads, progress)
  if (is.null(observe)) with_answers(model, rows, request$only) else rows
}

pf_sample <- function(model, n = 1, ..., seed = NULL, only = NULL, window = NULL, offset = NULL, observe = NULL,
                      threads = NULL, progress = NULL) {
  draw(model, request(model, n, only, window, offset, as_options(...)), seed, observe, threads, progress)
}

pf_mcmc <- function(model, n = 1, sweeps = NULL, steps = NULL, tv = NULL, chain = NULL, start = NULL, thin = NULL,
                    seed = NULL, observe = NULL, threads = NULL, progress = NULL) {
  request <- request(model, n)
  request$start <- as_states(model, start, "the start")
  request$mcmc <- list(
    sweeps = as_whole(sweeps, "sweeps"), steps = as_whole(steps, "steps"), tv = as_number(tv, "tv"),
    chain = as_word(chain, "chain"), thin = as_whole(thin, "thin")
  )
  draw(model, request, seed, observe, threads, progress)
}

pf_sample_many <- function(models, n = 1, ..., seed = NULL, threads = NULL, progress = NULL) {
  if (!is.list(models) || inherits(models, "pf_model")) {
    refuse("models must be a list of models")
  }
  requests <- lapply(models, request, n, options = as_options(...))
  rows <- native("sample-many", list(requests = requests, seed = as_seed(seed)), threads, progress)
  Map(with_answers, models, rows)
}

pf_plan <- function(model, n = 1, ..., only = NULL, window = NULL, offset = NULL, threads = NULL) {
  report("pf_plan", native("plan", request(model, n, only, window, offset, as_options(...)), threads))
}

simulate.pf_model <- function(object, nsim = 1, seed = NULL, ...) {
  rows <- pf_sample(object, nsim, seed = seed, ...)
  frame <- as.data.frame(rows)
  if (!is.null(object$states) && is.integer(rows)) {
    states <- object$states[find_columns(object, colnames(rows), "only")]
    for (column in which(lengths(states) > 0)) {
      frame[[column]] <- factor(states[[column]][frame[[column]] + 1L], states[[column]])
    }
  }
  structure(frame, seed = attr(rows, "receipt")$seed, receipt = attr(rows, "receipt"))
}

print.pf_receipt <- function(x, ...) {
  methods <- unique(vapply(x$parts, `[[`, "", "method"))
  cat(
    "<", format(x$count, scientific = FALSE), if (x$exact) " exact" else " approximate",
    if (x$count == 1) " row" else " rows", if (length(methods) > 0) " by ", paste(methods, collapse = " and "),
    ", seed ", as_texts(x$seed, "the seed"), ", perfecta ", x$version, ">\n",
    sep = ""
  )
  invisible(x)
}
