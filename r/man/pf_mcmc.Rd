\name{pf_mcmc}
\alias{pf_mcmc}
\title{Draw Approximate Rows}
\description{
Runs a Markov chain, for models that no exact method reaches. Give one of \code{sweeps}, \code{steps} and \code{tv}.
}
\usage{
pf_mcmc(model, n = 1, sweeps = NULL, steps = NULL, tv = NULL, chain = NULL,
        start = NULL, thin = NULL, seed = NULL, observe = NULL, threads = NULL,
        progress = NULL)
}
\arguments{
  \item{model}{A model, such as \code{\link{pf_ising}} makes.}
  \item{n}{The number of rows.}
  \item{sweeps, steps}{The length of each chain, in sweeps or in updates of one variable.}
  \item{tv}{Run until the chain is proved to be within this total variation distance of the model's law.}
  \item{chain}{The name of a chain, such as \code{"sweep"}, \code{"glauber"} or \code{"metropolis"}.}
  \item{start}{The first state, as a vector.}
  \item{thin}{Makes the rows one trajectory, this many sweeps or steps apart. Without it, each row ends a chain of its
    own.}
  \item{seed}{\code{NULL} takes a seed from R's generator, so that \code{\link{set.seed}} governs the result. A whole
    number, or its digits as a string, is the program's \code{--seed}.}
  \item{observe}{Names of observables (see \code{\link{pf_score}}), which are returned in place of the states.}
  \item{threads}{The most threads. The default is the option \code{perfecta.threads}, or else one per core. The result
    does not depend on it.}
  \item{progress}{Whether to show a bar. By default one appears at a console after a second.}
}
\value{
A matrix like that of \code{\link{pf_sample}}, whose receipt says that it is not exact.
}
\examples{
symptoms <- c("insomnia", "fatigue", "worry")
weights <- matrix(c(0, 1.5, 0.5, 1.5, 0, 1, 0.5, 1, 0), 3,
                  dimnames = list(symptoms, symptoms))
model <- pf_ising(weights, c(-1, -1.5, -0.5), spins = "01")
pf_mcmc(model, 5, sweeps = 100)
}
