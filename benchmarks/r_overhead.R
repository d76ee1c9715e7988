# Measures what calling from R adds to the solver's own time, and times igraph and Seurat on the same network.
#
#     R CMD INSTALL "$(scripts/r-tarball)"
#     Rscript benchmarks/r_overhead.R [EDGES ...]
#
# Calls are in processor time, on one thread. `reading` is the wall time less its `$seconds`: converting the input,
# numbering its ids, sorting the pairs into rows (which a Rust caller pays too) and making the factor.

library(corrclust)

# Twenty edges at each named vertex, of which about a fifth leave its community of 100.
planted <- function(edges) {
  set.seed(0)
  size <- max(20, edges %/% 10)
  blocks <- max(2, size %/% 100)
  within <- size / blocks
  chances <- matrix(0.2 * edges / (size * (size - within) / 2), blocks, blocks)
  diag(chances) <- 0.8 * edges / (size * (within - 1) / 2)
  graph <- igraph::sample_sbm(size, chances, rep(within, blocks))
  igraph::V(graph)$name <- sprintf("cell-%07d", sample(size))
  igraph::E(graph)$weight <- runif(igraph::ecount(graph), 0.1, 1)
  graph
}

# The mean time of a call, and its last result.
timed <- function(call, repeats) {
  times <- system.time(results <- lapply(seq_len(repeats), function(number) call()))
  list(
    milliseconds = 1000 * (times[["user.self"]] + times[["sys.self"]]) / repeats,
    wall = 1000 * times[["elapsed"]] / repeats,
    results = results
  )
}

measure <- function(edges) {
  graph <- planted(edges)
  matrix <- igraph::as_adjacency_matrix(graph, attr = "weight")
  frame <- igraph::as_data_frame(graph)
  neighbours <- SeuratObject::as.Graph(matrix)
  ours <- function(input, ...) function() corrclust(input, objective = "modularity", threads = 1, ...)
  quickly <- function(input) ours(input, fast = TRUE, bound = FALSE)
  calls <- list(
    "fast, data frame" = quickly(frame),
    "fast, dgCMatrix" = quickly(matrix),
    "fast, igraph" = quickly(graph),
    "fast, Seurat's Graph" = quickly(neighbours),
    "default, Seurat's Graph" = ours(neighbours),
    "igraph::cluster_leiden" = function() igraph::membership(igraph::cluster_leiden(graph, "modularity")),
    "Seurat::FindClusters" = function() {
      found <- Seurat::FindClusters(neighbours, resolution = 1, verbose = FALSE)
      setNames(found[[1]], row.names(found))
    }
  )
  for (name in names(calls)) {
    repeats <- if (edges <= 1000) 50 else if (startsWith(name, "fast")) 3 else 1
    # The first call of a function loads its code.
    if (edges <= 1000) calls[[name]]()
    run <- timed(calls[[name]], repeats)
    clusters <- run$results[[1]]
    membership <- as.integer(factor(clusters[igraph::V(graph)$name]))
    reading <- if (inherits(clusters, "corrclust")) {
      run$wall - 1000 * mean(vapply(run$results, function(result) result$seconds, 0))
    }
    cat(sprintf(
      "%8d edges  %-24s %9.1f ms  reading %7.1f ms  modularity %.5f\n", igraph::ecount(graph), name, run$milliseconds,
      if (is.null(reading)) NA else reading, igraph::modularity(graph, membership, igraph::E(graph)$weight)
    ))
  }
}

sizes <- as.numeric(commandArgs(trailingOnly = TRUE))
for (edges in if (length(sizes) > 0) sizes else c(100, 1e5, 1e6)) measure(edges)
