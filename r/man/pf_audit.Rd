\name{pf_audit}
\alias{pf_audit}
\alias{plot.pf_audit}
\title{Test Another Sampler}
\description{
Tests whether samples are independent draws from a model, by comparing them with exact rows.
}
\usage{
pf_audit(model, samples, ..., log_q = NULL, row_weights = NULL, false_alarm = NULL,
         exact_rows = NULL, ordered = NULL, seed = NULL, threads = NULL,
         progress = NULL)
\method{plot}{pf_audit}(x, y, ...)
}
\arguments{
  \item{model}{A model, such as \code{\link{pf_ising}} makes.}
  \item{samples}{A matrix or a data frame, read as by \code{\link{pf_impute}}.}
  \item{...}{Options of the plan, by name: see \code{\link{pf_plan}}. \code{plot} passes them to the graphics.}
  \item{log_q}{The sampler's own log-probability of each row. The result then has \code{reverse_kl} and \code{ess}.}
  \item{row_weights}{The importance weight of each row.}
  \item{false_alarm}{The largest chance that independent exact rows fail.}
  \item{exact_rows}{How many exact rows to compare with.}
  \item{ordered}{\code{FALSE} if the rows are not in the order in which they were drawn, so that neighbours cannot be
    tested for dependence.}
  \item{seed}{\code{NULL} takes a seed from R's generator, so that \code{\link{set.seed}} governs the result. A whole
    number, or its digits as a string, is the program's \code{--seed}.}
  \item{threads}{The most threads. The default is the option \code{perfecta.threads}, or else one per core. The result
    does not depend on it.}
  \item{progress}{Whether to show a bar. By default one appears at a console after a second.}
  \item{x}{The result of \code{pf_audit}.}
  \item{y}{Not used.}
}
\value{
A list that prints as a report, with \code{passed} and the data frame \code{checks}.
}
\examples{
model <- pf_ising("grid:4x4", coupling = 0.6)
hasty <- suppressWarnings(pf_mcmc(model, 1000, sweeps = 1))
audit <- pf_audit(model, hasty)
audit
plot(audit)
}
