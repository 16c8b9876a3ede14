# The fits of other packages, which are read without those packages.

# A constructor's arguments, with those that a fit settles.
with_fit <- function(arguments, settled) {
  for (name in setdiff(names(settled), "graph")) {
    if (!is.null(arguments[[name]]) && !identical(arguments[[name]], settled[[name]])) {
      refuse("the fit settles ", name, "=; to change it, give the fit's matrix in place of the fit")
    }
  }
  arguments[names(settled)] <- settled
  arguments
}

isingfit_arguments <- function(fit) {
  thresholds <- unname(fit$thresholds)
  is_constant <- is.infinite(thresholds)
  if (any(is_constant)) {
    items <- (colnames(fit$weiadj) %||% seq_along(thresholds))[is_constant]
    note(
      "the fit's infinite thresholds fix ", toString(paste(items, "at", as.integer(thresholds[is_constant] > 0))),
      "; check that against the data, since IsingFit gives Inf to an item that it left out for being nearly always 0"
    )
  }
  list(graph = fit$weiadj, field = thresholds, spins = "01")
}

# The posterior means of bgms::bgm() as the `graph` and the `thresholds` of an ordinal model, with the data's `answers`.
bgms_parameters <- function(fit) {
  # From 0.2 on, a fit is an S7 object, whose properties are attributes.
  fields <- if (is.list(fit)) unclass(fit) else attributes(fit)
  settings <- fields[["arguments"]]
  types <- settings[["variable_type"]] %||% "ordinal"
  if (!all(types %in% c("ordinal", "blume-capel"))) {
    refuse("this fit of bgms has continuous variables, and only discrete ones can be drawn")
  }
  means <- bgms_means(fields)
  is_blume_capel <- rep_len(types == "blume-capel", nrow(means$graph))
  if (any(is_blume_capel)) {
    means$thresholds <- blume_capel_thresholds(means, is_blume_capel, settings)
  }
  c(means, list(answers = bgms_answers(settings, is_blume_capel)))
}

bgms_means <- function(fields) {
  version <- fields[["arguments"]][["version"]]
  pairwise <- fields[["posterior_mean_pairwise"]]
  if (is.matrix(pairwise) && !is.null(version)) {
    # From 0.2 on, a pair adds twice its parameter times x x'.
    scale <- if (package_version(as.character(version)) >= "0.2.0") 2 else 1
    return(list(graph = scale * pairwise, thresholds = fields[["posterior_mean_main"]]))
  }
  # Before 0.1.5 the means had other names, under which save = TRUE kept the posterior's draws.
  pairwise <- fields[["interactions"]]
  thresholds <- fields[["thresholds"]]
  if (!is.matrix(pairwise) || !is.matrix(thresholds) || !isSymmetric(unname(pairwise))) {
    refuse("this fit of bgms has no posterior means of a known scale; give pf_ordinal() its matrix and its thresholds")
  }
  # A mean is never exactly 0, so that is the padding of an item with fewer categories.
  thresholds[thresholds == 0] <- NA
  list(graph = pairwise, thresholds = thresholds)
}

# A Blume-Capel item has a linear and a quadratic term in x - r, where r is its baseline, and x - r also stands in its
# products with other items. Multiplied out, all but w x x' goes into the thresholds, of its neighbours too.
blume_capel_thresholds <- function(means, is_blume_capel, settings) {
  if (is.null(settings[["baseline_category"]])) {
    refuse("a fit of bgms before 0.1.6.3 does not record the baselines of its Blume-Capel items; fit it again")
  }
  baseline <- ifelse(is_blume_capel, settings[["baseline_category"]], 0)
  top <- settings[["num_categories"]]
  shift <- drop(means$graph %*% baseline)
  thresholds <- matrix(NA_real_, length(top), max(top), dimnames = list(rownames(means$thresholds), NULL))
  for (item in seq_along(top)) {
    x <- seq_len(top[item])
    main <- means$thresholds[item, ]
    own <- if (is_blume_capel[item]) main[1] * x + main[2] * x * (x - 2 * baseline[item]) else main[x]
    thresholds[item, x] <- own - shift[item] * x
  }
  thresholds
}

# bgms numbers the categories from 0. From 0.2 on it records the answers that they stand for.
bgms_answers <- function(settings, is_blume_capel) {
  levels <- settings[["category_levels"]]
  first <- settings[["blume_capel_shift"]]
  if (is.null(levels) && is.null(first)) {
    return(NULL)
  }
  top <- settings[["num_categories"]]
  answers <- function(item) {
    own <- if (is_blume_capel[item]) (first[item] %||% 0) + 0:top[item] else levels[[item]] %||% 0:top[item]
    as_integers(own, "the answers that the fit records")
  }
  lapply(seq_along(top), answers)
}
