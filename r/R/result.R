# The result: a named factor, whose attribute `run` holds the figures.

# `records` is the order to give it, if the input has one. Clusters that are not numbered keep their names from Rust.
as_result <- function(answer, records, is_numbered) {
  table <- list2DF(answer$table)
  labels <- answer$labels
  names <- answer$record_names
  if (!is.null(records)) {
    if (is.character(records)) Encoding(records) <- "UTF-8"
    # Records that the options add come last.
    places <- order(match(table$id, records))
    table <- list2DF(lapply(table, `[`, places))
    labels <- labels[places]
    names <- names[places]
  }
  by_size <- order(-tabulate(labels, length(answer$cluster_names)))
  codes <- order(by_size)[labels]
  if (is_numbered) table$cluster_id <- codes
  levels <- if (is_numbered) as.character(seq_along(by_size)) else answer$cluster_names[by_size]
  run <- c(answer$figures, list(table = table, certificate = answer$certificate))
  structure(codes, names = names, levels = levels, run = run, class = c("corrclust", "factor"))
}

# Tibbles and data.tables keep the attributes of a column that they shorten.
is_result <- function(value) {
  inherits(value, "corrclust") && length(value) == NROW(attr(value, "run")$table) && !is.null(attr(value, "run"))
}

`$.corrclust` <- function(x, name) {
  if (is_result(x)) attr(x, "run")[[name]]
}

# The figures speak of the whole clustering, so a part of it, or one that is changed, is a plain factor.
as_plain <- function(x) {
  structure(x, run = NULL, class = "factor")
}

`[.corrclust` <- function(x, ...) as_plain(x)[...]
`[[.corrclust` <- function(x, ...) as_plain(x)[[...]]
`[<-.corrclust` <- function(x, ..., value) `[<-`(as_plain(x), ..., value = value)
`[[<-.corrclust` <- function(x, ..., value) `[[<-`(as_plain(x), ..., value = value)
`levels<-.corrclust` <- function(x, value) `levels<-`(as_plain(x), value)
`names<-.corrclust` <- function(x, value) `names<-`(as_plain(x), value)
rep.corrclust <- function(x, ...) rep(as_plain(x), ...)

print.corrclust <- function(x, n = 10, ...) {
  if (!is_result(x)) {
    print(as_plain(x), ...)
    return(invisible(x))
  }
  writeLines(paste0(counted(length(x), "record"), " in ", counted(nlevels(x), "cluster"), ", ", verdict(x)))
  writeLines(x$account)
  if (!is.null(x$answer)) writeLines(paste0("answer   ", paste(c(x$answer, x$reason), collapse = ": ")))
  shown <- x[seq_len(min(n, length(x)))]
  if (length(shown) > 0) print(shown, max.levels = 0, ...)
  if (length(x) > length(shown)) writeLines(paste("and", counted(length(x) - length(shown), "more record")))
  invisible(x)
}

# "cost 1, optimal", or "modularity 0.42, bound 0.45 (gap 6.667%)"
verdict <- function(x) {
  objective <- x$input$objective
  run <- attr(x, "run")
  value <- if (is.null(objective)) paste("cost", format(x$cost)) else paste(objective, format(run[[objective]]))
  if (x$status == "optimal") return(paste0(value, ", optimal"))
  if (x$lower_bound == 0) return(paste0(value, ", no bound"))
  bound <- if (is.null(objective)) x$lower_bound else run[[paste0(objective, "_bound")]]
  # Rounded up, so that a gap is never understated.
  sprintf("%s, bound %s (gap %.3f%%)", value, format(bound), ceiling(x$gap * 1e5) / 1e3)
}

counted <- function(count, noun) {
  paste0(format(count, big.mark = ",", scientific = FALSE), " ", noun, if (count != 1) "s")
}
