# The pairs, in each form that users hold them.

# A list of the `source` for Rust, the `options` with what the form itself says, and the `records` in their own order
# if they have one.
as_input <- function(pairs, options) {
  if (is_path(pairs)) {
    list(source = as_path(pairs), options = options)
  } else if (inherits(pairs, "igraph")) {
    from_igraph(pairs, options)
  } else if (is.data.frame(pairs)) {
    from_frame(pairs, options)
  } else if (inherits(pairs, "dist")) {
    from_dense(as.matrix(pairs), with_defaults(options, scale = "distance"))
  } else if (is.matrix(pairs)) {
    from_dense(pairs, options)
  } else if (isS4(pairs) && methods::is(pairs, "sparseMatrix")) {
    from_sparse(pairs, options)
  } else if (isS4(pairs) && methods::is(pairs, "Matrix")) {
    from_dense(as.matrix(pairs), options)
  } else if (inherits(pairs, "Seurat")) {
    fail('give the graph of neighbours that FindNeighbors() has made, such as cells[["RNA_snn"]]')
  } else {
    fail("expected a path, a data frame, a matrix or an igraph graph, not ", class(pairs)[1])
  }
}

from_frame <- function(frame, options) {
  is_numeric <- all(vapply(frame, is.numeric, NA))
  # A negative count says that the rows are only numbered.
  has_row_names <- .row_names_info(frame) > 0
  is_square <- nrow(frame) == ncol(frame)
  picks_columns <- any(c("id_columns", "weight_column") %in% names(options))
  # read.csv() mends the names of the columns, but not those of the rows.
  has_same_labels <- is_square && has_row_names && setequal(make.names(row.names(frame)), make.names(names(frame)))
  if (identical(options[["format"]], "matrix") || has_same_labels && !picks_columns) {
    return(from_dense(as.matrix(frame), options))
  }
  source <- as_table(frame)
  if (is_numeric && (is_square || is.character(attr(frame, "row.names")))) {
    attr(source, "shape") <- if (is_square) "square" else "rectangle"
  }
  list(source = source, options = options)
}

from_dense <- function(matrix, options) {
  is_pair_list <- ncol(matrix) %in% 2:3 && nrow(matrix) != ncol(matrix) && !has_two_tables(options)
  if (is_pair_list || !is.numeric(matrix) && !is.logical(matrix)) {
    fail(
      "a matrix must be square and hold numbers; if each row is a pair, give as.data.frame() of it, and if rows and ",
      "columns are two tables, give two_tables = TRUE"
    )
  }
  if (is.logical(matrix)) options <- with_defaults(options, unweighted = TRUE)
  from_matrix(matrix, list(values = as.double(t(matrix))), options)
}

from_sparse <- function(matrix, options) {
  is_seurat <- methods::is(matrix, "Graph")
  # The other classes leave out a triangle or the diagonal.
  stored <- methods::as(methods::as(matrix, "CsparseMatrix"), "generalMatrix")
  entries <- list(rows = stored@i, columns = rep.int(seq_len(ncol(stored)) - 1L, diff(stored@p)))
  if (methods::is(stored, "dMatrix")) {
    entries$values <- stored@x
  } else if (methods::is(stored, "lMatrix")) {
    entries <- lapply(entries, `[`, which(stored@x))
  }
  if (is_seurat) {
    # Each cell is its own neighbour there, which is no edge to FindClusters() either.
    entries <- lapply(entries, `[`, which(entries$rows != entries$columns))
    if (!any(c("threshold", "threshold_probability", "unlisted") %in% names(options))) {
      options <- with_defaults(options, objective = "modularity")
    }
  }
  from_matrix(stored, entries, options)
}

# Rows and columns without names are numbered from 1. The names of one side of a square matrix serve for both.
from_matrix <- function(matrix, entries, options) {
  labels <- list(rownames(matrix), colnames(matrix))
  is_one_table <- nrow(matrix) == ncol(matrix) && !has_two_tables(options)
  labels <- lapply(1:2, function(side) {
    own <- if (is.null(labels[[side]]) && is_one_table) labels[[3 - side]] else labels[[side]]
    if (is.null(own)) seq_len(dim(matrix)[side]) else as_utf8(own, "dimnames")
  })
  source <- c(entries, list(row_labels = labels[[1]], column_labels = labels[[2]]))
  list(source = source, options = options, records = if (is_one_table) labels[[1]])
}

# A table with a column for each attribute of the edges.
from_igraph <- function(graph, options) {
  if (has_two_tables(options)) {
    fail("the edges of a graph do not say which end is on which side; give its incidence matrix, or a data frame")
  }
  if (!is.null(options[["vertices"]])) fail("vertices: add them to the graph instead")
  records <- igraph::vertex_attr(graph, "name")
  records <- if (is.null(records)) seq_len(igraph::vcount(graph)) else as_column(records, "the names of the vertices")
  if (is.factor(records)) records <- as.character(records)
  if (anyNA(records) || anyDuplicated(records)) {
    fail("each vertex needs a name of its own; make the names unique, or delete the attribute")
  }
  attributes <- igraph::edge_attr(graph)
  if (!is.null(options[["objective"]])) {
    options <- with_defaults(options, directed = igraph::is_directed(graph))
    choices <- as_keywords(options[names(options) %in% c("weight_column", "layer_column", "unweighted")])
    is_numeric <- vapply(attributes, is.numeric, NA)
    names(is_numeric) <- as_utf8(as.character(names(attributes)), "the names of the attributes")
    weight <- .Call(native_weight_attribute, is_numeric, choices)
    attributes <- attributes[c(weight, which(names(attributes) %in% options[["layer_column"]]))]
  }
  if (isTRUE(options[["directed"]]) && !igraph::is_directed(graph)) {
    fail("directed: this graph is undirected, so its edges have no directions")
  }
  ends <- igraph::as_edgelist(graph, names = FALSE)
  ids <- lapply(c(id_l = 1, id_r = 2), function(side) {
    places <- as.integer(ends[, side])
    if (is.character(records)) structure(places, levels = records, class = "factor") else records[places]
  })
  options[c("id_columns", "vertices")] <- list(names(ids), list2DF(list(id = records)))
  list(source = as_table(c(ids, attributes)), options = options, records = records)
}

has_two_tables <- function(options) {
  isTRUE(options[["two_tables"]]) || isTRUE(options[["bipartite"]])
}
