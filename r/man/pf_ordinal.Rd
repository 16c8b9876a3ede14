\name{pf_ordinal}
\alias{pf_ordinal}
\alias{pf_blume_capel}
\title{Ordinal and Blume-Capel Networks}
\description{
\code{pf_ordinal} has items with the categories 0, 1, and so on. The logarithm of a state's weight is \code{beta}
times the sum of \eqn{J w x x'} over the pairs and of each item's threshold for its category.

\code{pf_blume_capel} has variables that all take the same \code{values}, and \eqn{h x + a x^2} in place of a
threshold.
}
\usage{
pf_ordinal(graph, thresholds = NULL, coupling = NULL, beta = NULL,
           diagonal = NULL, weight = "weight")
pf_blume_capel(graph, values, field = NULL, quadratic = NULL, coupling = NULL,
               diagonal = NULL, weight = "weight")
}
\arguments{
  \item{graph}{A graph in any form that \code{\link{pf_graph}} takes. For \code{pf_ordinal}, also the result of
    \code{bgms::bgm}.}
  \item{thresholds}{A matrix with a row per item and a column per category from 1. \code{NA} is a category that the
    item lacks.}
  \item{values}{The whole numbers that each variable can take.}
  \item{field, quadratic}{\eqn{h} and \eqn{a}. A number, or one per vertex: in order, by name, or as a matrix in the
    shape of a lattice.}
  \item{coupling}{A number that multiplies every weight, 1 by default; or one per edge in place of the weights, named
    as in \code{\link{pf_edges}}.}
  \item{beta}{The inverse temperature, 1 by default.}
  \item{diagonal}{\code{"field"} or \code{"ignore"}: what a weighted loop or a diagonal cell means, where that is in
    doubt.}
  \item{weight}{The column or attribute that holds the edges' weights, or \code{NULL} to make them all 1.}
}
\value{
A model, of class \code{pf_model}.
}
\section{Fits of bgms}{
The model has the fit's posterior means, and follows the version that made the fit.

\itemize{
  \item From 0.2 on, a pair adds twice its parameter times \eqn{x x'}. A fit is converted. If you pass such a matrix
    yourself, give \code{coupling = 2}.
  \item Where the fit records the data's own answers, such as 1 to 5, rows, evidence and marginals use them. Otherwise
    the categories count from 0, as they always do in observables and in \code{\link{pf_mixing}}.
  \item Blume-Capel items need a fit from 0.1.6.3 on, which records their baselines.
  \item A fit with continuous variables is refused, and so is one of 0.1.4 with \code{save = TRUE}.
}
}
\examples{
items <- c("sleep", "worry", "mood")
pairs <- matrix(c(0, 0.25, 0.1, 0.25, 0, 0.4, 0.1, 0.4, 0), 3, dimnames = list(items, items))
thresholds <- rbind(sleep = c(-0.4, -1.6, -3.3), worry = c(-0.9, -2.5, -4.6),
                    mood = c(-0.7, -2.1, NA))
pf_sample(pf_ordinal(pairs, thresholds), 5)

pf_sample(pf_blume_capel("cycle:6", -1:1, quadratic = -0.5, coupling = 0.4), 2)
}
