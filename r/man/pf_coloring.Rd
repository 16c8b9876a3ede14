\name{pf_coloring}
\alias{pf_coloring}
\alias{pf_hardcore}
\alias{pf_two_spin}
\alias{pf_matching}
\alias{pf_dimers}
\alias{pf_sink_free}
\title{Models with Hard Constraints}
\description{
\describe{
  \item{\code{pf_coloring}}{Uniform proper colourings with the colours 0 to \code{q - 1}.}
  \item{\code{pf_hardcore}}{Independent sets, weighted by the product of their members' fugacities.}
  \item{\code{pf_two_spin}}{Values 0 and 1, with the weight \code{beta} for each edge between two 1s, \code{gamma} for
    each between two 0s, and \code{lambda} for each 1.}
  \item{\code{pf_matching}}{Matchings, weighted by the product of their edges' fugacities. Each edge is a variable.}
  \item{\code{pf_dimers}}{Perfect matchings, weighted by the product of their edges' weights. Each edge is a variable.}
  \item{\code{pf_sink_free}}{Uniform orientations in which an edge leaves every vertex. Each edge is a variable.}
}
}
\usage{
pf_coloring(graph, q, lists = NULL)
pf_hardcore(graph, fugacity)
pf_two_spin(graph, beta, gamma, lambda)
pf_matching(graph, fugacity)
pf_dimers(graph, weight = "weight")
pf_sink_free(graph)
}
\arguments{
  \item{graph}{A graph in any form that \code{\link{pf_graph}} takes.}
  \item{q}{The number of colours.}
  \item{lists}{The colours that vertices may take: a list by name for some of them, or in order with \code{NULL} for
    all colours.}
  \item{fugacity}{A number, or one per vertex. For matchings, a number or one per edge, named as in
    \code{\link{pf_edges}}.}
  \item{beta, gamma}{Numbers that are not negative.}
  \item{weight}{The column or attribute that holds the edges' weights, or \code{NULL} to make them all 1.}
  \item{lambda}{A number, or one per vertex.}
}
\value{
A model, of class \code{pf_model}.
}
\examples{
pf_sample(pf_coloring("petersen", 3, lists = list(`0` = 0, `1` = 1:2)), 2)
pf_count(pf_hardcore("grid:4x4", 1))
pf_sample(pf_two_spin("cycle:5", beta = 0.5, gamma = 1, lambda = 2), 2)
pf_sample(pf_matching("cycle:4", 1), 2)
pf_count(pf_dimers("grid:4x4"))
pf_sample(pf_sink_free("complete:4"), 2)
}
