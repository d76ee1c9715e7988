test_that("modularity is igraph's, with and without directions", {
  skip_if_not_installed("igraph")
  skip_if_not_installed("Matrix")
  set.seed(1)
  graph <- igraph::sample_gnm(14, 40, directed = TRUE)
  igraph::E(graph)$weight <- stats::runif(40)
  igraph::E(graph)$betweenness <- 1:40
  modularity <- function(clusters, directed) {
    igraph::modularity(graph, as.integer(clusters), igraph::E(graph)$weight, directed = directed)
  }
  adjacency <- igraph::as_adjacency_matrix(graph, attr = "weight")
  for (form in list(graph, adjacency, as.matrix(adjacency))) {
    clusters <- corrclust(form, objective = "modularity")
    expect_equal(clusters$modularity, modularity(clusters, directed = TRUE), tolerance = 1e-6)
  }
  clusters <- corrclust(graph, objective = "modularity", directed = FALSE)
  expect_equal(clusters$modularity, modularity(clusters, directed = FALSE), tolerance = 1e-6)
  expect_error(corrclust(adjacency, objective = "modularity", directed = FALSE), "this network is directed")
})

test_that("a graph is refused where it could be misread", {
  skip_if_not_installed("igraph")
  ring <- igraph::set_edge_attr(igraph::make_ring(4), "length", value = c(9, 1, 9, 1))
  expect_error(corrclust(ring, objective = "modularity"), 'weight_column = "length"')
  expect_identical(members(corrclust(ring, objective = "modularity", weight_column = "length")), c("1 2", "3 4"))
  expect_error(corrclust(igraph::make_ring(4), objective = "modularity", directed = TRUE), "undirected")
  expect_error(corrclust(igraph::set_vertex_attr(ring, "name", value = "a")), "name of its own")
  expect_error(corrclust(ring, objective = "modularity", bipartite = TRUE), "incidence matrix")
})

test_that("signs are weights, and two camps give the frustration index", {
  skip_if_not_installed("igraph")
  enemies <- igraph::set_edge_attr(igraph::make_full_graph(4), "sign", value = -1)
  expect_identical(corrclust(enemies)$cost, 0)
  expect_identical(corrclust(enemies, max_clusters = 2, exact = TRUE)$lower_bound, 2)
})

test_that("a Seurat graph gets at least the modularity of FindClusters", {
  skip_if_not_installed("Seurat")
  cells <- Seurat::FindNeighbors(SeuratObject::pbmc_small, dims = 1:10, verbose = FALSE)
  communities <- corrclust(cells[["RNA_snn"]], resolution = 0.8)
  expect_identical(names(communities), colnames(cells))
  expect_identical(levels(communities), as.character(seq_len(nlevels(communities))))
  expect_false(is.unsorted(rev(table(communities))))

  adjacency <- as.matrix(cells[["RNA_snn"]])
  graph <- igraph::graph_from_adjacency_matrix(adjacency, "undirected", weighted = TRUE, diag = FALSE)
  modularity <- function(clusters) {
    igraph::modularity(graph, as.integer(clusters), igraph::E(graph)$weight, resolution = 0.8)
  }
  theirs <- SeuratObject::Idents(Seurat::FindClusters(cells, resolution = 0.8, verbose = FALSE))
  expect_equal(communities$modularity, modularity(communities), tolerance = 1e-6)
  expect_gte(modularity(communities), modularity(theirs) - 1e-9)
  expect_gte(communities$modularity_bound, modularity(communities) - 1e-6)

  cells$community <- communities
  SeuratObject::Idents(cells) <- "community"
  expect_identical(as.character(SeuratObject::Idents(cells)), as.character(communities))
})
