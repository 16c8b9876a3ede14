\name{pf_sample}
\alias{pf_sample}
\alias{pf_sample_many}
\alias{simulate.pf_model}
\alias{print.pf_receipt}
\title{Draw Exact Rows}
\description{
Draws independent rows with exactly the model's law. \code{pf_sample_many} does so for each of a list of models, and
shares the models among the cores. Equal models get independent rows.
}
\usage{
pf_sample(model, n = 1, ..., seed = NULL, only = NULL, window = NULL,
          offset = NULL, observe = NULL, threads = NULL, progress = NULL)
pf_sample_many(models, n = 1, ..., seed = NULL, threads = NULL, progress = NULL)
\method{simulate}{pf_model}(object, nsim = 1, seed = NULL, ...)
}
\arguments{
  \item{model, object}{A model, such as \code{\link{pf_ising}} makes.}
  \item{models}{A list of models.}
  \item{n, nsim}{The number of rows.}
  \item{...}{Options of the plan, by name: see \code{\link{pf_plan}}. \code{simulate} passes them to
    \code{pf_sample}.}
  \item{seed}{\code{NULL} takes a seed from R's generator, so that \code{\link{set.seed}} governs the result. A whole
    number, or its digits as a string, is the program's \code{--seed}.}
  \item{only}{The names or the positions of the variables to draw, if not all.}
  \item{window, offset}{For an infinite lattice, the sides of the box to draw and its first corner.}
  \item{observe}{Names of observables (see \code{\link{pf_score}}), which are returned in place of the states.}
  \item{threads}{The most threads. The default is the option \code{perfecta.threads}, or else one per core. The result
    does not depend on it.}
  \item{progress}{Whether to show a bar. By default one appears at a console after a second.}
}
\value{
\code{pf_sample} returns an integer matrix with a named column for each variable. A lattice is laid out row by row.
The attribute \code{receipt} is a list with the \code{seed}, whether the rows are \code{exact}, and the method of each
of the model's \code{parts}.

\code{simulate} returns the same rows as a data frame, and \code{pf_sample_many} a list of matrices.
}
\examples{
symptoms <- c("insomnia", "fatigue", "worry")
weights <- matrix(c(0, 1.5, 0.5, 1.5, 0, 1, 0.5, 1, 0), 3,
                  dimnames = list(symptoms, symptoms))
model <- pf_ising(weights, c(-1, -1.5, -0.5), spins = "01")
set.seed(1)
pf_sample(model, 5)
simulate(model, nsim = 5, seed = 1)

models <- lapply(c(weak = 0.1, strong = 0.5), function(j) pf_ising("grid:4x4", coupling = j))
sapply(pf_sample_many(models, 100), function(rows) mean(abs(rowMeans(rows))))
}
