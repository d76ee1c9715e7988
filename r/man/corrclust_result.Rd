\name{corrclust_result}
\alias{corrclust_result}
\alias{print.corrclust}
\alias{$.corrclust}
\title{The clusters, with their cost and its bound}
\description{
\code{\link{corrclust}} returns a factor with the cluster of each record, named by the records. Its figures are read
with \code{$}. They speak of the whole clustering, so a subset or a changed copy is a plain factor, as is
\code{factor(x)}.
}
\usage{
\method{print}{corrclust}(x, n = 10, ...)
\method{$}{corrclust}(x, name)
}
\arguments{
\item{x}{A result of \code{\link{corrclust}}.}
\item{n}{How many records to show.}
\item{...}{Passed to the method for factors.}
\item{name}{One of the figures below.}
}
\section{Order and names}{
The records of a square matrix or a graph are in the order of its rows or vertices. Any others are in natural order,
with 2 before 10. A record of two tables is named by both, as \code{"left/7"}.

The levels run from the largest cluster to the smallest, so \code{as.integer(x)} numbers the clusters by size.
Communities of a network are named by those numbers, and other clusters after their first record. With
\code{previous}, the clusters keep their earlier names.
}
\value{
\code{print} returns \code{x} invisibly. \code{$} returns one of these, or \code{NULL} where it does not apply:
\item{status}{\code{"optimal"} if no clustering is better, and otherwise \code{"feasible"}.}
\item{cost, lower_bound}{The weight that the clusters contradict, and a cost below which there is no clustering.}
\item{modularity, modularity_bound}{For a network, its modularity and one above which there is no clustering. For the
  constant Potts model, these are \code{cpm} and \code{cpm_bound}.}
\item{gap}{The share by which the result may fall short of the best: in cost, or for a network in its objective.}
\item{table}{A data frame of \code{id} and \code{cluster_id}, after \code{source} if there are several tables. Numbers
  stay numbers, so it can be merged with the records.}
\item{input, account}{How the input was understood, as a list and as lines of text.}
\item{seconds}{The solver's time, without reading.}
\item{answer, reason}{With a \code{budget}: \code{"yes"}, \code{"no"} or \code{"unknown"}, and why not.}
\item{certificate}{With \code{certificate = TRUE}, the proof as raw bytes. Save it with \code{\link{writeBin}} for the
  command \command{corrclust verify}.}
}
\examples{
clusters <- corrclust(data.frame(from = c(1, 2, 1), to = c(2, 3, 3), weight = c(3, 1, -2)))
c(clusters$cost, clusters$lower_bound)
clusters$status
clusters$table
}
