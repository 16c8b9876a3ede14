\name{pf_load}
\alias{pf_load}
\alias{pf_factor_graph}
\title{Models from Files and Tables}
\description{
\code{pf_load} reads a whole model from a file, such as a UAI or BIF network,
a DIMACS formula or a model of dimod.
\code{pf_factor_graph} makes the model whose weight is the product of some tables.
}
\usage{
pf_load(path, evidence = NULL, beta = NULL, all_variables = FALSE)
pf_factor_graph(factors)
}
\arguments{
  \item{path}{The file, which may be packed with gzip. The model keeps its bytes.}
  \item{evidence}{A file of UAI evidence.}
  \item{beta}{The inverse temperature of a model of dimod.}
  \item{all_variables}{Whether to ignore a formula's sampling set.}
  \item{factors}{A list of arrays of weights, such as \code{\link{table}} makes. The names of the dimnames are the
    variables, and the dimnames are their values.}
}
\details{
Values that are not whole numbers are named states. A matrix of rows numbers them from 0,
\code{\link[=simulate.pf_model]{simulate}} gives factors, and evidence and data frames must give them by name.
}
\value{
A model, of class \code{pf_model}.
}
\examples{
path <- tempfile(fileext = ".cnf")
writeLines(c("p cnf 3 2", "1 2 0", "-1 3 0"), path)
pf_count(pf_load(path))

sky <- array(c(0.8, 0.2), 2, list(sky = c("clear", "rain")))
grass <- matrix(c(0.9, 0.1, 0.1, 0.9), 2,
                dimnames = list(sky = c("clear", "rain"), grass = c("dry", "wet")))
garden <- pf_factor_graph(list(sky, grass))
simulate(pf_given(garden, grass = "wet"), 5)
}
