\name{pf_count}
\alias{pf_count}
\alias{pf_marginals}
\alias{as.matrix.pf_marginals}
\alias{plot.pf_marginals}
\title{Partition Functions and Marginals}
\description{
\code{pf_count} finds the logarithm of the sum Z of all weights, and \code{pf_marginals} the law of each variable.
They are exact where the model can be summed, and otherwise estimated from exact rows, with error bars.
}
\usage{
pf_count(model, ..., error = NULL, confidence = NULL, seed = NULL,
         threads = NULL, progress = NULL)
pf_marginals(model, pairs = FALSE, ..., error = NULL, confidence = NULL,
             seed = NULL, threads = NULL, progress = NULL)
\method{as.matrix}{pf_marginals}(x, ...)
\method{plot}{pf_marginals}(x, y, ylab = "probability", ...)
}
\arguments{
  \item{model}{A model, such as \code{\link{pf_ising}} makes.}
  \item{pairs}{The pairs whose joint laws are wanted: two variables, a matrix with two in each row, or \code{TRUE} for
    all that interact.}
  \item{...}{Options of the plan, by name: see \code{\link{pf_plan}}. \code{plot} passes them to
    \code{\link{barplot}}.}
  \item{error}{How far an estimate may be from the truth.}
  \item{confidence}{The least chance that it is no further.}
  \item{seed}{\code{NULL} takes a seed from R's generator, so that \code{\link{set.seed}} governs the result. A whole
    number, or its digits as a string, is the program's \code{--seed}.}
  \item{threads}{The most threads. The default is the option \code{perfecta.threads}, or else one per core. The result
    does not depend on it.}
  \item{progress}{Whether to show a bar. By default one appears at a console after a second.}
  \item{x}{The result of \code{pf_marginals}.}
  \item{y}{Not used.}
  \item{ylab}{The label of the axis.}
}
\value{
Lists that print as reports, and say whether they are \code{exact}.

That of \code{pf_count} has \code{ln_z}, between \code{ln_z_low} and \code{ln_z_high}. If Z is a whole number that is
known exactly, \code{count} holds its digits.

That of \code{pf_marginals} has the \code{probabilities} of each variable's values, the \code{means}, the
\code{pairs}, and for an estimate the \code{errors}. \code{as.matrix} gives a row per variable and a column per value.
}
\examples{
symptoms <- c("insomnia", "fatigue", "worry")
weights <- matrix(c(0, 1.5, 0.5, 1.5, 0, 1, 0.5, 1, 0), 3,
                  dimnames = list(symptoms, symptoms))
model <- pf_ising(weights, c(-1, -1.5, -0.5), spins = "01")
pf_count(model)$ln_z
marginals <- pf_marginals(model, pairs = c("insomnia", "worry"))
as.matrix(marginals)
marginals$pairs[[1]]$probabilities
plot(marginals)
}
