\name{pf_model}
\alias{pf_model}
\alias{print.pf_model}
\alias{summary.pf_model}
\alias{print.summary.pf_model}
\alias{plot.pf_model}
\title{Models of Any Kind, and Their Methods}
\description{
\code{pf_model} makes a model by the name that its kind has in the program, such as \code{"two-spin"}. \code{summary}
plans some rows without drawing them. \code{plot} draws one exact row, as an image for a lattice and otherwise with
the vertices on a circle, where negative weights are dashed.
}
\usage{
pf_model(.kind, ..., weight = "weight")
\method{summary}{pf_model}(object, n = 1000, ...)
\method{plot}{pf_model}(x, y, seed = NULL, window = NULL, main = NULL, ...)
}
\arguments{
  \item{.kind}{The name of a kind of model.}
  \item{...}{For \code{pf_model}, the arguments of the kind, by name. Otherwise they go to \code{\link{pf_plan}} or to
    the graphics.}
  \item{weight}{The column or attribute that holds the edges' weights, or \code{NULL} to make them all 1.}
  \item{object, x}{A model.}
  \item{y}{Not used.}
  \item{n}{The number of rows.}
  \item{seed, window}{As for \code{\link{pf_sample}}.}
  \item{main}{The title.}
}
\value{
\code{pf_model} returns a model, and \code{summary} a list of its description and its \code{plan}. \code{plot} returns
the row, invisibly.
}
\examples{
model <- pf_model("hardcore", graph = "petersen", fugacity = 2)
summary(model)
plot(model)
}
