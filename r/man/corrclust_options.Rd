\name{corrclust_options}
\alias{corrclust_options}
\title{The options of corrclust}
\description{
\code{\link{corrclust}} takes the options of the command of that name, with underscores, and has the same defaults.
\code{NULL} stands for the default.

A \emph{table} is a data frame or the path of a file. A table of pairs may also be a matrix with two columns. A
\emph{value for each record} is a table, a vector that is named by the records, or an earlier result; for a matrix or a
graph, it may be a vector in the order of the records. A \emph{list of records} is a table or a vector of ids. A single
text is taken for a path, so write one id as \code{I("ann")}.
}
\section{Effort}{
\describe{
\item{\code{fast}}{\code{TRUE} stops at the first good answer.}
\item{\code{exact}}{\code{TRUE} goes on until the answer is proved optimal.}
\item{\code{time_limit}}{Work until the answer is proved or this many seconds have passed, not counting reading.}
\item{\code{bound}}{\code{FALSE} seeks only the clustering, which is quicker.}
\item{\code{threads}}{0, the default, is one for each core.}
\item{\code{memory_limit}}{Bytes, or a text such as \code{"2GB"}. By default, 500 MB and 200 bytes a pair.}
\item{\code{seed}}{The seed of all random choices.}
\item{\code{start}}{Clusters to begin from, as a value for each record.}
\item{\code{budget}}{Ask only whether some clustering costs at most this.}
\item{\code{certificate}}{\code{TRUE} keeps a proof of the lower bound.}
}
}
\section{Weights}{
\describe{
\item{\code{scale}}{What the numbers mean: \code{"linear"}, \code{"probability"} or \code{"log-odds"} (base 2); or, where
  low means the same, \code{"distance"}, \code{"e-value"} or \code{"boundary"}. By default the column's name says.}
\item{\code{threshold}}{The value that parts the same from the different: by default 0, or 0.5 for probabilities.}
\item{\code{threshold_probability}}{The same as a probability, for probabilities and log-odds.}
\item{\code{weighting}}{\code{"context"} weighs a score by the other scores of its records, and \code{"plain"} takes it as
  it is, less the threshold. Context is the default for probabilities, log-odds, and lists of similarities or distances
  with a threshold.}
\item{\code{strictness}}{For weights in context: 0 gives connected components, 1 average linkage, and 0.5 is the default.}
\item{\code{sure_score}}{For weights in context, the similarity or distance of a sure match.}
\item{\code{unlisted}}{The weight of a pair that is not listed: 0 or less. This makes the weights plain.}
\item{\code{repeats}}{The weight of a pair that is listed again: \code{"mean"}, \code{"sum"}, \code{"min"} or \code{"max"}.}
\item{\code{groups}}{A value for each record. An unlisted pair within a group weighs nothing.}
\item{\code{masses}}{A number for each record. An unlisted pair's weight is multiplied by the masses of its ends.}
\item{\code{lifted}}{A table of more pairs, which count in the cost but cannot hold a cluster together.}
}
}
\section{Networks}{
\describe{
\item{\code{objective}}{\code{"modularity"}, or \code{"cpm"} for the constant Potts model.}
\item{\code{resolution}}{Above the default of 1, communities get smaller.}
\item{\code{directed}}{Whether each edge leads from its first vertex to its second. That is the default for a directed
  graph, and for a matrix that fills both triangles unequally.}
\item{\code{layer_column}}{The column or attribute that names each edge's layer. The objective sums over the layers.}
\item{\code{bipartite}}{\code{TRUE} if the two columns of ids, or the rows and columns of a matrix, are two sides.}
}
}
\section{Hard rules}{
\describe{
\item{\code{must_link}, \code{cannot_link}}{Tables of pairs that must share a cluster, or must not.}
\item{\code{all_same}, \code{all_distinct}}{A group for each record. A group's records all share a cluster, or no two do.}
\item{\code{one_per_source}}{\code{TRUE} allows no cluster two records of one source.}
\item{\code{distinct_source}}{The same for these sources alone.}
\item{\code{max_size}, \code{min_size}, \code{max_clusters}}{Limits on the records in a cluster, and on the clusters.}
\item{\code{labels}}{A table of pairs with a column \code{match} of 1, 0 or \code{NA}, or a list of such tables. They are
  rules, and with weights in context they also speak for similar records.}
\item{\code{labels_as_rules}}{\code{TRUE} lets the labels change no weight.}
}
}
\section{Later runs}{
\describe{
\item{\code{previous}}{Earlier clusters, as a value for each record. Their names are kept.}
\item{\code{freeze}}{\code{TRUE} also keeps them whole and apart, so that only the pairs of new records are needed.}
\item{\code{deleted}, \code{updated}}{With \code{freeze}, lists of the records that have gone, and of those to place afresh.}
\item{\code{opaque_names}}{\code{TRUE} lets no cluster's name hold a record's id.}
}
}
\section{Reading}{
\describe{
\item{\code{id_columns}, \code{source_columns}}{Two columns each, by name or number: the ids, and the source of each.}
\item{\code{weight_column}}{The column or edge attribute with the weights.}
\item{\code{unweighted}}{\code{TRUE} takes each pair as an edge, and ignores any weights.}
\item{\code{two_tables}}{\code{TRUE} if the first ids name records of the source \code{left}, and the second ones of \code{right}.}
\item{\code{vertices}}{A list of records to cluster even if they are in no pair.}
\item{\code{side_columns}}{The columns of any other table, such as \code{"id=Node,cluster_id=Module"}.}
\item{\code{placeholders}}{Whether -1 as an id or a cluster stands for \code{"none"}, or is one of the \code{"names"}.}
\item{\code{allow}}{Checks that the input need not pass: \code{"self-scores"}, \code{"units"} or \code{"unknown-ids"}.}
\item{\code{format}, \code{delimiter}, \code{header}, \code{side_header}}{For files; by default found from their content.
  \code{format = "matrix"} also takes a data frame as a matrix.}
}
}
\examples{
pairs <- data.frame(a = c("ann", "anne", "ann"), b = c("anne", "bob", "bob"), p = c(0.99, 0.7, 0.02))
corrclust(pairs, scale = "probability", threshold = 0.6, vertices = c("cem", "dora"), exact = TRUE)
}
