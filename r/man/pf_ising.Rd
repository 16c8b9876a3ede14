\name{pf_ising}
\alias{pf_ising}
\title{Ising Models}
\description{
Spins \eqn{x} with the weight \deqn{\exp(\beta (J \sum_{u < v} w_{uv} x_u x_v + \sum_v h_v x_v)).}{exp(beta (J
sum(w[u, v] x[u] x[v], u < v) + sum(h[v] x[v]))).} This is the model of \pkg{IsingFit} and \pkg{IsingSampler}, whose
thresholds are the field \eqn{h}.
}
\usage{
pf_ising(graph, field = NULL, coupling = NULL, beta = NULL, spins = NULL,
         diagonal = NULL, weight = "weight")
}
\arguments{
  \item{graph}{A graph in any form that \code{\link{pf_graph}} takes. Or the result of \code{IsingFit::IsingFit},
    which settles \code{field} and \code{spins}.}
  \item{field}{A number, or one per vertex: in order, by name, or as a matrix in the shape of a lattice. The default
    is 0. An infinite one fixes its spin.}
  \item{coupling}{A number that multiplies every weight, 1 by default; or one per edge in place of the weights, named
    as in \code{\link{pf_edges}}.}
  \item{beta}{The inverse temperature, 1 by default.}
  \item{spins}{\code{"pm1"} for -1 and 1, which is the default, or \code{"01"}. A matrix must state it, since the same
    numbers give another law.}
  \item{diagonal}{\code{"field"} or \code{"ignore"}: what a weighted loop or a diagonal cell means, where that is in
    doubt.}
  \item{weight}{The column or attribute that holds the edges' weights, or \code{NULL} to make them all 1.}
}
\details{
\pkg{IsingFit} leaves out an item with too little variance, and gives it the threshold \code{Inf} if it was mostly 0
and \code{-Inf} if it was mostly 1. Taken as it stands, that fixes the item at the answer that was rare, so you get a
warning. To fix it at the usual answer, change that sign in the fit.
}
\value{
A model, of class \code{pf_model}.
}
\examples{
symptoms <- c("insomnia", "fatigue", "worry")
weights <- matrix(c(0, 1.5, 0.5, 1.5, 0, 1, 0.5, 1, 0), 3,
                  dimnames = list(symptoms, symptoms))
model <- pf_ising(weights, c(-1, -1.5, -0.5), spins = "01")
colMeans(pf_sample(model, 1000))

plot(pf_ising("grid:6x8", coupling = 0.3))
}
