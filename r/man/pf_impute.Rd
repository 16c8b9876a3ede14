\name{pf_impute}
\alias{pf_impute}
\title{Impute Missing Answers}
\description{
Replaces the missing answers of each row by an exact draw from their law, given that row's other answers. All
completions are independent. The model's parameters are taken as known.
}
\usage{
pf_impute(model, data, m = 1, ..., seed = NULL, threads = NULL, progress = NULL)
}
\arguments{
  \item{model}{A model, such as \code{\link{pf_ising}} makes.}
  \item{data}{A data frame or a matrix, with \code{NA} for a missing answer. Columns are matched to variables by name,
    and others are kept as they are.}
  \item{m}{The number of completions.}
  \item{...}{Options of the plan, by name: see \code{\link{pf_plan}}.}
  \item{seed}{\code{NULL} takes a seed from R's generator, so that \code{\link{set.seed}} governs the result. A whole
    number, or its digits as a string, is the program's \code{--seed}.}
  \item{threads}{The most threads. The default is the option \code{perfecta.threads}, or else one per core. The result
    does not depend on it.}
  \item{progress}{Whether to show a bar. By default one appears at a console after a second.}
}
\details{
A column keeps its type. A logical one holds the first and the second of two values. The levels of a factor are
matched to the variable's values by name, if all of them name one. Otherwise it must have a level for each value, and
they stand for the values in order.
}
\value{
A list of \code{m} completed copies of \code{data}, with the attribute \code{receipt}.
}
\examples{
symptoms <- c("insomnia", "fatigue", "worry")
weights <- matrix(c(0, 1.5, 0.5, 1.5, 0, 1, 0.5, 1, 0), 3,
                  dimnames = list(symptoms, symptoms))
model <- pf_ising(weights, c(-1, -1.5, -0.5), spins = "01")
answers <- data.frame(
  id = 1:3, insomnia = c(1, NA, 0), fatigue = c(NA, TRUE, FALSE),
  worry = factor(c("yes", NA, NA), levels = c("no", "yes"))
)
pf_impute(model, answers, m = 2)
}
