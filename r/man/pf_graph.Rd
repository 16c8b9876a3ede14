\name{pf_graph}
\alias{pf_graph}
\alias{pf_edges}
\alias{print.pf_graph}
\title{Graphs}
\description{
\code{pf_graph} converts a graph once, so that many models share it and what is learnt about it. Every constructor
also takes these forms directly. \code{pf_edges} lists the edges.
}
\usage{
pf_graph(graph, weight = "weight", delimiter = NULL, header = NULL)
pf_edges(graph)
}
\arguments{
  \item{graph}{One of the forms below. \code{pf_edges} also takes a model.}
  \item{weight}{The column or attribute that holds the edges' weights, or \code{NULL} to make them all 1.}
  \item{delimiter, header}{For a file that could be read in two ways: what separates its cells, and whether its first
    row names the columns.}
}
\details{
\describe{
  \item{A square matrix}{Also one of the package \pkg{Matrix}, or a data frame with row names. Rows are matched to
    columns by name. Couplings must be symmetric, or fill one triangle. Without names, the vertices count from 1.}
  \item{A table of edges}{A data frame such as \code{data.frame(from, to, weight)}, read as the program reads the same
    table from CSV; or a matrix of two columns, unless it is 2 x 2 and numeric.}
  \item{An \pkg{igraph} graph}{Vertices are labelled by their attribute \code{name}. Directions are ignored.}
  \item{Neighbours from \pkg{spdep}}{An \code{nb} joins two regions if either lists the other. A \code{listw} is its
    matrix of weights, so couplings need a symmetric style such as \code{"B"}.}
  \item{A generator}{\code{"torus:AxB"}, \code{"grid:AxB"}, \code{"triangular:AxB"}, \code{"path:N"}, \code{"cycle:N"},
    \code{"complete:N"}, \code{"petersen"}, \code{"regular:N,D"}, \code{"gnp:N,P"}, \code{"infinite:D"} and others.
    Its vertices are labelled from \code{"0"}, row by row.}
  \item{A file}{An edge list, a matrix, GML, GraphML, GEXF, DIMACS or Matrix Market.}
}
}
\value{
\code{pf_graph} returns an object of class \code{pf_graph}. \code{pf_edges} returns a data frame with the columns
\code{from}, \code{to} and \code{weight}, whose row names are the edges' labels.
}
\examples{
friends <- pf_graph(data.frame(from = c("ann", "bob"), to = c("bob", "cy"), weight = c(1, -2)))
pf_edges(friends)
pf_sample(pf_hardcore(friends, 2), 3)
}
