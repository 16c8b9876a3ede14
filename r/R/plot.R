# Pictures, in R's own graphics.

# One exact row: an image of a lattice, or the vertices of a graph on a circle.
plot.pf_model <- function(x, y, seed = NULL, window = NULL, main = NULL, ...) {
  state <- pf_sample(x, 1, seed = seed, window = window)[1, ]
  shape <- window %||% variables(x)$shape
  values <- factor(state)
  colours <- grDevices::hcl.colors(max(nlevels(values), 2), "Cividis")
  main <- main %||% "An exact sample"
  if (length(shape) == 2) {
    # The first row of the lattice is at the top.
    cells <- matrix(as.integer(values), shape[2], shape[1])[, rev(seq_len(shape[1])), drop = FALSE]
    graphics::image(0:shape[2], 0:shape[1], cells,
      col = colours, zlim = c(1, length(colours)), asp = 1, axes = FALSE, xlab = "", ylab = "", main = main, ...
    )
  } else {
    edges <- if (is.null(window) && !is.null(x$fields$arguments$graph)) pf_edges(x)
    plot_network(values, edges, colours, main, ...)
  }
  invisible(state)
}

plot_network <- function(values, edges, colours, main, ...) {
  is_on_edges <- !is.null(edges) && !identical(names(values), levels(edges$from))
  labels <- if (is_on_edges) levels(edges$from) else names(values)
  angle <- 2 * pi * seq_along(labels) / length(labels)
  x <- sin(angle)
  y <- cos(angle)
  graphics::plot(x, y,
    type = "n", xlim = c(-1.3, 1.3), ylim = c(-1.3, 1.3), asp = 1, axes = FALSE, xlab = "", ylab = "", main = main, ...
  )
  if (NROW(edges) > 0) {
    graphics::segments(x[edges$from], y[edges$from], x[edges$to], y[edges$to],
      col = if (is_on_edges) colours[values] else "grey50", lty = ifelse(edges$weight < 0, "dashed", "solid"),
      lwd = 0.5 + 2.5 * abs(edges$weight) / max(abs(edges$weight))
    )
  }
  graphics::points(x, y, pch = 21, cex = 2, bg = if (is_on_edges) "white" else colours[values])
  graphics::text(1.18 * x, 1.18 * y, labels, cex = 0.8)
  graphics::legend("topleft", levels(values), fill = colours, bty = "n")
}

plot.pf_marginals <- function(x, y, ylab = "probability", ...) {
  table <- t(as.matrix(x))
  graphics::barplot(table, col = grDevices::hcl.colors(nrow(table), "Cividis"), legend.text = TRUE, ylab = ylab, ...)
  invisible(x)
}

plot.pf_audit <- function(x, y, ...) {
  former <- graphics::par(mfrow = c(1, 3))
  on.exit(graphics::par(former))
  for (name in c("energy", "magnetization")) {
    histogram <- x$plot[[name]]
    centres <- histogram$edges[-1] - diff(histogram$edges) / 2
    graphics::matplot(centres, cbind(histogram$exact, histogram$audited),
      type = "b", lty = 1:2, pch = c(19, 1), col = 1:2, xlab = name, ylab = "share of rows", ...
    )
    graphics::legend("topright", c("exact", "audited"), lty = 1:2, pch = c(19, 1), col = 1:2, bty = "n")
  }
  shares <- do.call(rbind, x$plot$marginals)
  if (!is.null(shares)) {
    graphics::plot(shares[, 2], shares[, 1] - shares[, 2], xlab = "exact marginal", ylab = "audited minus exact", ...)
    graphics::abline(h = 0, lty = "dashed")
  }
  invisible(x)
}

plot.pf_mixing <- function(x, y, xlab = "steps", ylab = "total variation distance", ...) {
  curve <- do.call(rbind, c(list(cbind(seq_along(x$distance) - 1, x$distance)), x$distance_later))
  if (nrow(curve) == 0) {
    refuse("this report has no curve of distances")
  }
  graphics::plot(curve, type = "l", ylim = c(0, 1), xlab = xlab, ylab = ylab, ...)
  graphics::abline(h = x$tv, lty = "dashed")
  invisible(x)
}
