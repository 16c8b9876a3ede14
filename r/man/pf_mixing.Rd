\name{pf_mixing}
\alias{pf_mixing}
\alias{plot.pf_mixing}
\title{Mixing Times of Markov Chains}
\description{
Finds a chain's classes, stationary laws, spectral gap and mixing time.
}
\usage{
pf_mixing(x, chain = NULL, tv = NULL, start = NULL, floor = NULL, steps = NULL,
          threads = NULL)
\method{plot}{pf_mixing}(x, y, xlab = "steps", ylab = "total variation distance", ...)
}
\arguments{
  \item{x}{A transition matrix, dense or sparse, whose rows sum to 1; or a small model. For \code{plot}, the result of
    \code{pf_mixing}.}
  \item{chain}{For a model, the name of its chain, as in \code{\link{pf_mcmc}}.}
  \item{tv}{The total variation distance that defines the mixing time, a quarter by default.}
  \item{start}{A state to start from in place of the worst: a row's name or position, or a model's values.}
  \item{floor, steps}{Follow the distance until it is at most \code{floor}, and for at least so many \code{steps}.}
  \item{threads}{The most threads. The default is the option \code{perfecta.threads}, or else one per core. The result
    does not depend on it.}
  \item{y}{Not used.}
  \item{xlab, ylab, ...}{For the graphics.}
}
\value{
A list that prints as a report. It has the \code{mixing_time}, the \code{spectral_gap}, the \code{distance} at the
times 0, 1, and so on, the \code{classes}, and the matrix \code{stationary} with a law for each closed class.
}
\examples{
weather <- rbind(sun = c(sun = 0.9, rain = 0.1), rain = c(0.3, 0.7))
mixing <- pf_mixing(weather, floor = 0.01)
mixing
plot(mixing)
}
