\name{pf_given}
\alias{pf_given}
\title{Condition a Model}
\description{
Fixes some variables. The others then have their conditional law.
}
\usage{
pf_given(.model, ...)
}
\arguments{
  \item{.model}{A model, such as \code{\link{pf_ising}} makes.}
  \item{...}{Values under the names of their variables. An argument without a name is a named vector, a list or one
    row of a data frame. \code{NA} leaves a variable free.}
}
\value{
A model, of class \code{pf_model}.
}
\examples{
symptoms <- c("insomnia", "fatigue", "worry")
weights <- matrix(c(0, 1.5, 0.5, 1.5, 0, 1, 0.5, 1, 0), 3,
                  dimnames = list(symptoms, symptoms))
model <- pf_ising(weights, c(-1, -1.5, -0.5), spins = "01")
pf_marginals(pf_given(model, insomnia = 1))
pf_sample(pf_given(model, c(insomnia = 1, worry = 0)), 3)
}
