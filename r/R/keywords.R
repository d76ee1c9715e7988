# The options, with a path or a data frame for each that takes a table.

# `records` are those of the input in their own order, if they have one.
as_keywords <- function(options, records = NULL) {
  Map(names(options), options, f = function(name, value) {
    tryCatch(as_keyword(name, value, records), error = function(error) fail(name, ": ", conditionMessage(error)))
  })
}

as_keyword <- function(name, value, records) {
  switch(name,
    vertices = , deleted = , updated = side_table(value, function(ids) list(id = ids)),
    must_link = , cannot_link = , lifted = side_table(value, pair_columns),
    labels = lapply(if (is.null(dim(value))) value else list(value), side_table, pair_columns),
    groups = , masses = , all_same = , all_distinct = , previous = , start = values_table(value, records),
    time_limit = if (inherits(value, "difftime")) as.numeric(value, units = "secs") else value,
    if (is.character(value) || is.factor(value)) as_utf8(as.character(value), "its value") else value
  )
}

# `columns` lays out a value that is neither a path nor a data frame.
side_table <- function(value, columns) {
  if (is_path(value)) as_path(value) else as_table(if (is.data.frame(value)) value else columns(value))
}

pair_columns <- function(pairs) {
  if (!is.matrix(pairs)) fail("expected a path, or a data frame or matrix with a pair in each row")
  if (is.null(colnames(pairs)) && ncol(pairs) == 2) colnames(pairs) <- c("id_l", "id_r")
  as.data.frame(pairs)
}

# A value for each record. A vector says whose they are by its names, or else by its order.
values_table <- function(values, records) {
  if (is_result(values)) {
    values <- values$table
  } else if (is.data.frame(values) && ncol(values) == 1 && .row_names_info(values) > 0) {
    values <- structure(values[[1]], names = row.names(values))
  }
  side_table(values, function(values) {
    if (!is.atomic(values) || length(dim(values)) > 1) fail("expected a path, a data frame or a vector")
    ids <- if (is.null(names(values))) records else names(values)
    if (is.null(ids)) fail("name the vector by the records, since those of this input have no order of their own")
    if (length(ids) != length(values)) fail(length(values), " values were given for ", length(ids), " records")
    list(id = ids, cluster_id = values)
  })
}
