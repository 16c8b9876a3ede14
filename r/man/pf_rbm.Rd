\name{pf_rbm}
\alias{pf_rbm}
\title{Restricted Boltzmann Machines}
\description{
Visible units \code{v0}, \code{v1}, and so on, and hidden units \code{h0}, \code{h1}, and so on. The logarithm of a
state's weight is \eqn{\beta (v' W h + a' v + c' h)}.
}
\usage{
pf_rbm(weights, visible_bias = NULL, hidden_bias = NULL, spins = NULL, beta = NULL)
}
\arguments{
  \item{weights}{A matrix with a row per visible unit and a column per hidden unit.}
  \item{visible_bias, hidden_bias}{A number, or one per unit. The default is 0.}
  \item{spins}{\code{"01"} or \code{"pm1"}, the values of a unit.}
  \item{beta}{The inverse temperature, 1 by default.}
}
\value{
A model, of class \code{pf_model}.
}
\examples{
pf_sample(pf_rbm(matrix(rnorm(8), 4, 2), hidden_bias = c(-1, 1), spins = "01"), 3)
}
