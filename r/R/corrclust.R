# The one function. Nothing in this package decides what a column means, or holds a default of the solver: it lays out
# what users hold as a path, a data frame or a matrix, and Rust reads that as it would read a file.

corrclust <- function(pairs, ...) {
  options <- Filter(Negate(is.null), list(...))
  if (length(options) > 0 && (is.null(names(options)) || !all(nzchar(names(options))))) {
    fail("options need their names, as in threshold = 0.5")
  }
  if (anyDuplicated(names(options))) {
    fail(names(options)[anyDuplicated(names(options))], " is given twice")
  }
  input <- as_input(pairs, options)
  keywords <- as_keywords(input$options, input$records)
  answer <- .Call(native_solve, input$source, keywords)
  check_spellings(list(keywords, answer$record_names), answer$record_names)
  has_lasting_names <- !is.null(options[["previous"]]) || isTRUE(options[["opaque_names"]])
  as_result(answer, input$records, is_numbered = !is.null(answer$figures$input$objective) && !has_lasting_names)
}

fail <- function(...) {
  stop(..., call. = FALSE)
}

# The options, with those of `...` that they lack.
with_defaults <- function(options, ...) {
  defaults <- list(...)
  c(options, defaults[setdiff(names(defaults), names(options))])
}
