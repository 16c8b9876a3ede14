# Calls into the library, and the conditions that come of them.

`%||%` <- function(value, fallback) if (is.null(value)) fallback else value

# Performs one operation of the crate perfecta-r. A failure becomes an error, and each note a warning.
native <- function(operation, fields = list(), threads = NULL, progress = FALSE) {
  fields$threads <- as_whole(threads %||% getOption("perfecta.threads"), "threads", most = .Machine$integer.max)
  bar <- progress_bar(progress)
  on.exit(bar$end())
  result <- .Call(C_call, operation, fields, bar$visit)
  if (!is.null(result$failure)) {
    fail(result$failure)
  }
  bar$complete()
  for (text in result$notes) {
    note(text)
  }
  result$value
}

fail <- function(failure) {
  class <- c(failure$class, "perfecta_error", "error", "condition")
  failure$class <- NULL
  stop(structure(c(failure, list(call = NULL)), class = class))
}

refuse <- function(...) {
  fail(list(class = "perfecta_input_error", message = paste0(...)))
}

note <- function(...) {
  warning(warningCondition(paste0(...), class = "perfecta_note"))
}

# The library calls `visit` about ten times a second. Unasked, a bar appears at a console after one second.
progress_bar <- function(progress) {
  is_shown <- as_flag(progress, "progress") %||% interactive()
  shown_from <- if (is_shown) proc.time()[["elapsed"]] + is.null(progress)
  bar <- NULL
  show <- function(share) {
    bar <<- bar %||% utils::txtProgressBar(style = 3, file = stderr())
    utils::setTxtProgressBar(bar, share)
  }
  list(
    visit = function(share) {
      .Call(C_check_interrupt)
      if (is_shown && proc.time()[["elapsed"]] >= shown_from) show(share)
    },
    complete = function() if (isTRUE(progress) || !is.null(bar)) show(1),
    end = function() if (!is.null(bar)) close(bar)
  )
}

# A graph or a model is plain data that can be saved, with a pointer to what the library has built of it.
new_built <- function(class, ...) {
  object <- structure(list(..., cache = new.env(parent = emptyenv())), class = class)
  pointer(object)
  object
}

# The pointer, which is built again if the object has been read from a file or sent to another process.
pointer <- function(object) {
  if (!.Call(C_is_live, object$cache$pointer)) {
    build <- if (inherits(object, "pf_graph")) build_graph else build_model
    is_again <- !is.null(object$cache$pointer)
    built <- if (is_again) suppressWarnings(build(object), classes = "perfecta_note") else build(object)
    list2env(built, object$cache)
  }
  object$cache$pointer
}
