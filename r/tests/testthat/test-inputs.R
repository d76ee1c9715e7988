test_that("the cost is the least of all clusterings", {
  weights <- random_weights(5, seed = 1)
  least <- min(apply(expand.grid(rep(list(1:5), 5)), 1, cost_of, weights))
  clusters <- corrclust(weights)
  expect_equal(c(cost_of(clusters, weights), clusters$cost, clusters$lower_bound), rep(least, 3), tolerance = 1e-6)
  expect_identical(clusters$status, "optimal")
})

test_that("every form of an input gives the same clusters, and keeps its order", {
  skip_if_not_installed("Matrix")
  skip_if_not_installed("igraph")
  weights <- random_weights(12, seed = 2)
  pairs <- pairs_of(weights)
  expected <- corrclust(pairs)
  expect_identical(names(expected), paste0("r", 1:12))

  path <- tempfile(fileext = ".csv")
  write.csv(pairs, path, row.names = FALSE)
  factors <- transform(pairs, from = factor(from), to = factor(to))
  for (table in list(path, pairs[rev(seq_len(nrow(pairs))), ], factors)) {
    expect_identical(factor(corrclust(table)), factor(expected))
  }

  symmetric <- Matrix::Matrix(weights, sparse = TRUE)
  general <- methods::as(symmetric, "generalMatrix")
  expect_s4_class(symmetric, "dsCMatrix")
  forms <- list(
    weights, weights[, c(2:12, 1)], as.data.frame(weights), Matrix::Matrix(weights, sparse = FALSE),
    symmetric, general, general[, c(2:12, 1)], Matrix::triu(general), methods::as(general, "TsparseMatrix"),
    igraph::graph_from_data_frame(pairs, directed = FALSE, vertices = rownames(weights))
  )
  for (form in forms) {
    clusters <- corrclust(form)
    expect_identical(names(clusters), rownames(weights))
    expect_identical(clusters$table$id, rownames(weights))
    expect_identical(clusters$table$cluster_id, as.character(clusters))
    expect_identical(members(clusters), members(expected))
    expect_equal(clusters$cost, cost_of(clusters, weights), tolerance = 1e-6)
  }
})

test_that("records without names count from 1, in rules too", {
  skip_if_not_installed("Matrix")
  skip_if_not_installed("igraph")
  weights <- rbind(c(0, 3, -2, 0), c(3, 0, 1, 0), c(-2, 1, 0, 0), 0)
  graph <- igraph::graph_from_adjacency_matrix(weights, "undirected", weighted = TRUE)
  for (form in list(weights, Matrix::Matrix(weights, sparse = TRUE), graph)) {
    clusters <- corrclust(form, cannot_link = cbind(1, 2))
    expect_identical(members(clusters), c("1", "2 3", "4"))
    expect_identical(clusters$table$id, 1:4)
  }
})

test_that("NA in a matrix is unlisted, and a logical matrix is a graph", {
  skip_if_not_installed("Matrix")
  path <- rbind(c(NA, 3, NA), c(3, NA, 2), c(NA, 2, NA))
  expect_identical(corrclust(path, unlisted = -1)$cost, 1)
  edges <- !is.na(path) & path > 0
  sparse <- Matrix::Matrix(edges, sparse = TRUE)
  for (form in list(edges, sparse, methods::as(sparse, "nMatrix"))) {
    expect_identical(corrclust(form)$cost, 1)
  }
})

test_that("distances are low for the same", {
  points <- c(d = 10, a = 0, c = 9, b = 1)
  expect_identical(members(corrclust(dist(points), threshold = 3)), c("a b", "c d"))
  expect_error(corrclust(dist(points)), "threshold")
})

test_that("rows and columns may be two tables", {
  skip_if_not_installed("Matrix")
  scores <- rbind(a = c(x = 1, y = 5, z = -1), b = c(-1, 4, 2))
  for (form in list(scores, Matrix::Matrix(scores, sparse = TRUE))) {
    links <- corrclust(form, two_tables = TRUE, one_per_source = TRUE)
    expect_identical(members(links), c("left/a right/y", "left/b right/z", "right/x"))
    expect_error(corrclust(form), "two_tables = TRUE")
  }
})

test_that("the row numbers of fastLink and reclin2 are not merged across two tables", {
  for (ids in list(c("inds.a", "inds.b"), c(".x", ".y"))) {
    matches <- stats::setNames(data.frame(1:3, c(2, 1, 3), c(0.9, 0.8, 0.1)), c(ids, "posterior"))
    expect_error(corrclust(matches, scale = "probability"), "two_tables = TRUE")
    links <- corrclust(matches, scale = "probability", two_tables = TRUE)
    expect_identical(members(links), c("left/1 right/2", "left/2 right/1", "left/3", "right/3"))
    again <- corrclust(matches, scale = "probability", two_tables = TRUE, previous = links)
    expect_identical(factor(again), factor(links))
  }
})

test_that("numbers as ids are spelled in full, and keep their type", {
  clusters <- corrclust(data.frame(from = c(1e5, 2), to = c(1e12, 1e5), weight = c(1, -1)))
  expect_identical(names(clusters), c("2", "100000", "1000000000000"))
  expect_identical(clusters$table$id, c(2, 1e5, 1e12))
})

test_that("the integers of bit64 are read from their bits", {
  as_integer64 <- function(low, high) {
    structure(readBin(writeBin(c(low, high), raw(), endian = "little"), 0, endian = "little"), class = "integer64")
  }
  pair <- list2DF(list(from = as_integer64(1L, 1073741824L), to = as_integer64(7L, 0L)))
  expect_identical(corrclust(pair)$table$id, c("7", "4611686018427387905"))
})

test_that("text is the same in any encoding", {
  utf8 <- "Ren\u00e9"
  latin1 <- iconv(utf8, "UTF-8", "latin1")
  pairs <- data.frame(from = c(utf8, "b", "NA"), to = factor(c("a", latin1, "a")), weight = c(1, 1, -1))
  clusters <- corrclust(pairs, cannot_link = cbind("b", latin1))
  expect_setequal(names(clusters), c(utf8, "a", "b", "NA"))
  expect_identical(clusters[[utf8]], clusters[["a"]])
  expect_identical(clusters$cost, 1)

  broken <- "Ren\xe9"
  for (encoding in c("UTF-8", "bytes")) {
    Encoding(broken) <- encoding
    expect_error(corrclust(data.frame(from = c("a", broken), to = "b")), 'item 2 of the column "from" is not valid')
  }
})

test_that("the unmarked text of the C locale is taken as UTF-8", {
  locale <- Sys.getlocale("LC_CTYPE")
  on.exit(Sys.setlocale("LC_CTYPE", locale))
  Sys.setlocale("LC_CTYPE", "C")
  weights <- matrix(c(0, -1, -1, 0), 2, dimnames = list(c(rawToChar(as.raw(c(0x52, 0xc3, 0xa9))), "z"), NULL))
  expect_identical(names(corrclust(weights)), c("R\u00e9", "z"))
})

test_that("columns of other kinds are passed over, and a date is no weight", {
  pairs <- transform(people, seen = as.Date("2024-01-01") + 1:3)
  pairs$notes <- list(1, "a", NULL)
  pairs$place <- matrix(1:6, 3)
  pairs$weight <- matrix(pairs$weight)
  expect_identical(corrclust(pairs)$cost, 1)
  expect_error(corrclust(pairs[c("from", "to", "seen")]), "unweighted = TRUE")
})

test_that("a table with no rows has no clusters", {
  clusters <- corrclust(people[0, ])
  expect_length(clusters, 0)
  expect_identical(nrow(clusters$table), 0L)
  expect_output(print(clusters), "0 records in 0 clusters")
})

test_that("bad inputs name their cause, and the options as R spells them", {
  expect_error(corrclust(transform(people, weight = c(1, NA, -1))), "row 2: the weight is missing")
  expect_error(corrclust(transform(people, to = factor(c("a", "b", NA)))), "row 3: .*missing")
  expect_error(corrclust(transform(people, weight = 1:3)), "threshold = <T>.*unlisted = -1")
  expect_error(corrclust(data.frame(people[1:2], p1 = 1:3 / 4, p9 = 3:1 / 4)), 'weight_column = "p9"')
  expect_error(corrclust(data.frame(a = 1:5, b = 2:6, c = 3:7, d = 4:8)), 'id_columns = c("a", "b")', fixed = TRUE)
  expect_error(corrclust(as.matrix(people)), "as.data.frame")
  expect_error(corrclust(cbind(1:4, 2:5)), "as.data.frame")
  expect_error(corrclust(matrix(-1, 2, 2, dimnames = list(c("a", "a"), NULL))), '"a" is used twice')
  expect_error(corrclust(file.path(tempdir(), "absent.csv")), "absent.csv")
  expect_error(corrclust(list(1)), "not list")
  expect_error(corrclust(data.frame()), "no columns")
})
