\name{corrclust}
\alias{corrclust}
\alias{corrclust-package}
\title{Cluster records by the scores of their pairs, with a proof}
\description{
Finds the clusters that contradict the least evidence, and a bound that no clustering can beat. A positive weight says
that two records are the same, and a negative one that they differ. The \emph{cost} is the weight of the positive pairs
that are parted, plus that of the negative pairs that are together. The number of clusters follows from the weights.

With \code{objective = "modularity"} the input is a network, and the clusters are its communities.
}
\usage{
corrclust(pairs, ...)
}
\arguments{
\item{pairs}{A data frame, a path, a matrix or an igraph graph; see below.}
\item{...}{Named options, such as \code{threshold = 0.9}, \code{must_link = pairs} or \code{time_limit = 60}.
  \link{corrclust_options} lists them.}
}
\section{Inputs}{
\describe{
\item{A data frame}{A pair in each row: two ids, and a weight or probability. Ids may be text, factors or numbers.
  The columns are found by their names, or by being the only ones that fit. If that is not certain, the error says which
  option decides. \code{NA} is no id and no weight. With no weights, each row says "same" and every other pair
  "different".}
\item{A path}{A file in any format that the command \command{corrclust} reads, such as CSV, Parquet or Matrix Market.}
\item{A matrix}{Square, with a weight for each pair, or \code{NA} for none. The records are its row names, or else 1, 2,
  3 and so on. A logical matrix is a graph without weights. A \code{\link{dist}} object holds distances, and needs a
  \code{threshold}. With \code{two_tables = TRUE}, rows and columns are the records of two tables.}
\item{A sparse matrix}{Of any class of the package Matrix. The stored entries are the pairs.}
\item{Seurat's \code{Graph}}{As a sparse matrix, without its diagonal. The objective is modularity, unless another, a
  threshold or \code{unlisted} is given.}
\item{An igraph graph}{The records are the \code{name}s of its vertices, or else their numbers. The attributes of its
  edges are read as columns are. With an \code{objective}, only \code{weight} or the \code{weight_column} counts, and a
  directed graph stays directed unless \code{directed = FALSE}.}
}
}
\details{
By default the solver does a bounded amount of work, and its result depends on neither the order of the pairs nor the
number of threads. It does not use R's random numbers: give \code{seed} in place of \code{\link{set.seed}}.
An interrupt ends the call, with no result.
}
\value{
A factor with the cluster of each record, named by the records. \link{corrclust_result} describes it, and its figures
such as \code{$cost}, \code{$lower_bound} and \code{$status}.
}
\seealso{\code{vignette("corrclust")} has examples for Seurat, signnet, fastLink and reclin2.}
\examples{
# Ann is like Anne, and Anne a little like Bob, but Ann is not Bob.
pairs <- data.frame(from = c("ann", "anne", "ann"), to = c("anne", "bob", "bob"), weight = c(3, 1, -2))
clusters <- corrclust(pairs)
clusters
split(names(clusters), clusters)

# A hard rule outranks the scores.
corrclust(pairs, must_link = cbind("anne", "bob"))$cost

# Cities within about 1,000 km of each other.
table(corrclust(eurodist, threshold = 1000))

if (requireNamespace("igraph", quietly = TRUE)) {
  corrclust(igraph::make_graph("Zachary"), objective = "modularity", exact = TRUE)
}
}
