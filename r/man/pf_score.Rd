\name{pf_score}
\alias{pf_score}
\alias{pf_log_prob}
\title{Score States}
\description{
Evaluates observables on states.
}
\usage{
pf_score(model, states, observe = "log-weight", ..., error = NULL,
         confidence = NULL, seed = NULL, threads = NULL, progress = NULL)
pf_log_prob(model, states, ...)
}
\arguments{
  \item{model}{A model, such as \code{\link{pf_ising}} makes.}
  \item{states}{A matrix or a data frame, read as by \code{\link{pf_impute}}, or one state as a vector.}
  \item{observe}{Any of \code{"log-weight"}, \code{"log-probability"},
    \code{"energy"} and \code{"magnetization"}.}
  \item{..., error, confidence, seed, threads, progress}{As for \code{\link{pf_count}}, which a log-probability needs.
    If ln Z is only estimated, a warning gives its error.}
}
\value{
A matrix with a row per state and a column per observable. \code{pf_log_prob} returns a vector.
}
\examples{
model <- pf_ising("cycle:4", coupling = 0.5)
pf_score(model, rbind(c(1, 1, 1, 1), c(1, -1, 1, -1)), c("log-weight", "magnetization"))
exp(pf_log_prob(model, c(1, 1, 1, 1)))
}
