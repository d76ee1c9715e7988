# Paths, tables and text, as Rust takes them.

# I("ann") is an id, and c(ann = "a") the value of one.
is_path <- function(value) {
  is.character(value) && length(value) == 1 && is.null(names(value)) && !is.matrix(value) && !inherits(value, "AsIs")
}

as_path <- function(path) {
  if (is.na(path)) fail("the path is NA")
  as_utf8(path.expand(as.vector(path)), "the path")
}

# A plain data frame, from any list of columns. A column that is itself a matrix or a data frame is spread out.
as_table <- function(columns) {
  columns <- as.list(columns)
  if (length(columns) == 0) fail("this data frame has no columns")
  names <- as_utf8(names(columns), "the names of the columns")
  spread <- Map(names, columns, USE.NAMES = FALSE, f = function(name, values) {
    if (NCOL(values) == 1 && !is.data.frame(values)) {
      return(structure(list(as_column(values, paste0('the column "', name, '"'))), names = name))
    }
    parts <- as_table(as.data.frame(values))
    structure(as.list(parts), names = paste(name, names(parts), sep = "."))
  })
  list2DF(do.call(c, spread))
}

# Numbers, logical values and factors stay as they are. All else goes as text, so a date is never taken for a weight.
as_column <- function(values, what) {
  if (is.factor(values)) {
    attr(values, "levels") <- as_utf8(levels(values), paste("the levels of", what))
    values
  } else if (is.numeric(values) || is.logical(values)) {
    if (is.null(dim(values))) values else as.vector(values)
  } else {
    as_utf8(as.character(values), what)
  }
}

# In names and factors, R spells the number 100000 as "1e+05", which would pass for another record.
check_spellings <- function(given, ids) {
  with_exponents <- function(text) grep("e+", as.character(text), fixed = TRUE, value = TRUE)
  texts <- rapply(given, with_exponents, classes = c("character", "factor"))
  texts <- grep("^-?[0-9](\\.[0-9]+)?e\\+[0-9]+$", texts, value = TRUE)
  digits <- sprintf("%.0f", as.numeric(texts))
  twice <- if (length(texts) > 0) which(digits %in% ids)
  if (length(twice) > 0) {
    fail(
      "the id ", digits[twice[1]], ' is also spelled "', texts[twice[1]], '"; ',
      'make text of the numbers with sprintf("%.0f", ids), or integers with as.integer()'
    )
  }
}

# Text that is not valid is refused, since enc2utf8() would spell its bytes as "<e9>".
as_utf8 <- function(text, what) {
  # The C locale knows only ASCII, so the other bytes of its text are taken as UTF-8.
  if (length(text) > 0 && Sys.getlocale("LC_CTYPE") %in% c("C", "POSIX")) {
    Encoding(text)[Encoding(text) == "unknown"] <- "UTF-8"
  }
  others <- which(!validUTF8(text))
  invalid <- others[Encoding(text[others]) == "bytes" | !validEnc(text[others])]
  if (length(invalid) > 0) {
    fail(
      "item ", invalid[1], " of ", what, " is not valid UTF-8; ",
      'say what it is with Encoding(), or read its file with fileEncoding = "latin1" or the like'
    )
  }
  enc2utf8(text)
}
