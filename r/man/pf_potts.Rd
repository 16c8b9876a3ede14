\name{pf_potts}
\alias{pf_potts}
\title{Potts Models}
\description{
Values from 0 to \code{q - 1}. The logarithm of a state's weight is \code{beta} times the sum of \code{coupling} times
the weight over the edges whose ends agree, and of each vertex's field for its value.
}
\usage{
pf_potts(graph, q, coupling, field = NULL, beta = NULL, interaction = NULL,
         weight = "weight")
}
\arguments{
  \item{graph}{A graph in any form that \code{\link{pf_graph}} takes.}
  \item{q}{The number of values.}
  \item{coupling}{A number that multiplies every weight; or one per edge in place of the weights, named as in
    \code{\link{pf_edges}}.}
  \item{field}{A matrix with a row per vertex and a column per value, or an array of height x width x \code{q} for a
    lattice.}
  \item{beta}{The inverse temperature, 1 by default.}
  \item{interaction}{A symmetric \code{q} x \code{q} matrix of log-weights, in place of 1 for agreeing and 0 for
    differing.}
  \item{weight}{The column or attribute that holds the edges' weights, or \code{NULL} to make them all 1.}
}
\value{
A model, of class \code{pf_model}.
}
\examples{
# A hidden Potts model: the field is each pixel's log-likelihood of each class.
pixels <- matrix(rnorm(36, mean = rep(0:2, each = 12)), 6)
field <- outer(pixels, 0:2, dnorm, log = TRUE)
labels <- pf_sample(pf_potts("grid:6x6", 3, 0.6, field))
matrix(labels, 6, byrow = TRUE)
}
