\name{pf_plan}
\alias{pf_plan}
\alias{print.pf_report}
\title{See How Rows Would Be Drawn}
\description{
Says which method would draw each independent part of a model, and what the other methods said. For a model that is
out of reach it says what would work.
}
\usage{
pf_plan(model, n = 1, ..., only = NULL, window = NULL, offset = NULL, threads = NULL)
}
\arguments{
  \item{model}{A model, such as \code{\link{pf_ising}} makes.}
  \item{n}{The number of rows.}
  \item{...}{The options below, by name.}
  \item{only}{The names or the positions of the variables to draw, if not all.}
  \item{window, offset}{For an infinite lattice, the sides of the box to draw and its first corner.}
  \item{threads}{The most threads. The default is the option \code{perfecta.threads}, or else one per core. The result
    does not depend on it.}
}
\value{
A list that prints as a report, with \code{in_reach}, the rough \code{seconds} on one core, and the \code{parts}.
}
\section{Options of a plan}{
They can change which rows a seed gives, and never their law.

\describe{
  \item{\code{method}}{One method for every part, such as \code{"cftp"} or \code{"elimination"}.}
  \item{\code{memory}}{The most memory for tables, such as \code{"8G"}.}
  \item{\code{effort}}{Multiplies the work that planning may spend.}
  \item{\code{chain}, \code{epsilon}}{The chain of the lazy sampler, and the chance of its correction.}
}
}
\examples{
pf_plan(pf_ising("torus:6x6", coupling = 0.3), n = 100)
}
