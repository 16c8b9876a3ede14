\name{perfecta-package}
\alias{perfecta-package}
\alias{perfecta}
\title{Exact Samples from Discrete Models}
\description{
Name a model, and get independent rows that have exactly its law. Where no exact method can serve a model, you get an
error that says what would work, and never an approximation.

Make a model with \code{\link{pf_ising}}, \code{\link{pf_ordinal}}, \code{\link{pf_potts}}, \code{\link{pf_coloring}},
\code{\link{pf_load}} or \code{\link{pf_factor_graph}}. Draw from it with \code{\link{pf_sample}} or
\code{\link{pf_impute}}. \code{vignette("networks", "perfecta")} works through a study.
}
\section{Conditions}{
Every error inherits from \code{perfecta_error}, and has one of the first four classes.

\describe{
  \item{\code{perfecta_input_error}}{The input is malformed, ambiguous or past a limit.}
  \item{\code{perfecta_infeasible}}{No state has any weight.}
  \item{\code{perfecta_out_of_reach}}{No exact method can serve the model. The fields \code{methods} and \code{advice}
    say why, and what would work.}
  \item{\code{perfecta_internal_error}}{A bug in the package.}
  \item{\code{perfecta_note}}{A warning about the input, such as that a loop was dropped.}
}

Ctrl-C and \code{\link{setTimeLimit}} stop a run as they stop R code.
}
\section{Saving and parallel work}{
A model holds all that is needed to build it again, so it survives \code{\link{saveRDS}} and can be sent to the
workers of the package \pkg{parallel}. They draw different rows, because their generators differ. With
\code{RNGkind("L'Ecuyer-CMRG")}, \code{\link{set.seed}} governs them all. One call already uses every core, so give
\code{threads = 1} within a worker.
}
\examples{
tryCatch(pf_sample(pf_coloring("complete:4", 3)), perfecta_infeasible = conditionMessage)
}
