test_that("a table of pairs is a data frame, a matrix or a path", {
  rule <- data.frame(from = "anne", to = "bob")
  path <- tempfile(fileext = ".csv")
  write.csv(rule, path, row.names = FALSE)
  for (form in list(rule, cbind("anne", "bob"), path)) {
    expect_identical(corrclust(people, must_link = form)$cost, 2)
  }
  labels <- data.frame(from = c("anne", "ann"), to = c("bob", "anne"), match = c(TRUE, NA))
  expect_identical(corrclust(people, labels = labels)$cost, 2)
  rounds <- list(labels, data.frame(from = "ann", to = "anne", match = 0))
  expect_identical(members(corrclust(people, labels = rounds)), c("ann", "anne bob"))
})

test_that("a value for each record goes by name, or else by the order of a matrix", {
  weights <- matrix(c(0, 1, -2, 1, 0, 3, -2, 3, 0), 3, dimnames = list(c("bob", "anne", "ann"), NULL))
  named <- c(anne = "x", ann = NA, bob = "x")
  tables <- list(data.frame(group = named), data.frame(id = names(named), named))
  for (form in c(list(named, factor(named), c(7, 7, 8)), tables)) {
    expect_identical(corrclust(weights, all_same = form)$cost, 2)
  }
  expect_error(corrclust(weights, all_same = 1:2), "all_same: 2 values were given for 3 records")
  expect_error(corrclust(people, all_same = c(7, 7, 8)), "all_same: name the vector")
  expect_identical(corrclust(people[1:2, ], unlisted = -1, masses = c(ann = 0.5, anne = 1, bob = 0.5))$cost, 0.25)
})

test_that("earlier clusters lend their names, and can be frozen or begun from", {
  earlier <- corrclust(people, previous = c(ann = "first", anne = "first", bob = "second"))
  new_pairs <- data.frame(from = "cem", to = c("bob", "anne"), weight = c(1, -1))
  later <- corrclust(new_pairs, previous = earlier, freeze = TRUE, deleted = I("ann"))
  expect_identical(as.character(later[c("anne", "bob", "cem")]), c("first", "second", "second"))
  expect_false("ann" %in% names(later))

  weights <- random_weights(60, seed = 3)
  good <- corrclust(weights, bound = FALSE, threads = 1)
  expect_gt(corrclust(weights, time_limit = 0, bound = FALSE)$cost, good$cost)
  expect_lte(corrclust(weights, time_limit = 0, bound = FALSE, start = good)$cost, good$cost)
})

test_that("the solver's options arrive", {
  expect_identical(corrclust(people, budget = 0.5)$answer, "no")
  expect_identical(corrclust(people, budget = 1, seed = 7, memory_limit = "1GB", threshold = NULL)$answer, "yes")
  expect_gt(length(corrclust(people, certificate = TRUE)$certificate), 0)
  expect_identical(nlevels(corrclust(people, max_size = 1)), 3L)
  expect_output(print(corrclust(random_weights(40, seed = 1), fast = TRUE, bound = FALSE)), "no bound")
  expect_error(corrclust(people, memory_limit = 10), "memory")
})

test_that("bad options are named", {
  expect_error(corrclust(people, treshold = 1), 'there is no option "treshold"')
  expect_error(corrclust(people, 1), "names")
  expect_error(corrclust(people, seed = 1, seed = 2), "seed is given twice")
  expect_error(corrclust(people, threshold = "1"), "threshold: expected a number")
  expect_error(corrclust(people, threshold = 1:2), "threshold: expected a number")
  expect_error(corrclust(people, fast = NA), "fast: expected a value")
  expect_error(corrclust(people, threads = 1.5), "threads: expected a whole number")
  expect_error(corrclust(people, time_limit = -1), "time_limit: ")
  expect_error(corrclust(people, fast = TRUE, exact = TRUE), "fast and exact exclude each other")
  expect_error(corrclust(people, must_link = c("ann", "bob")), "must_link: expected a path, or a data frame or matrix")
  expect_error(corrclust(people, must_link = cbind("ann", "zed")), "^must_link.*zed")
  expect_error(corrclust(people, cannot_link = cbind(c("ann", NA), "bob")), "^cannot_link, row 2: an id is missing")
})

test_that("a number that R has spelled in two ways is not two records", {
  pairs <- data.frame(from = c(1, 2, 3), to = c(2, 3, 1e5), weight = c(1, -1, 1))
  earlier <- stats::setNames(c("a", "a", "b", "b"), c(1, 2, 3, 1e5))
  expect_error(corrclust(pairs, previous = earlier), 'the id 100000 is also spelled "1e+05"', fixed = TRUE)
  expect_length(corrclust(transform(pairs, to = factor(to)), previous = earlier), 4)
})

test_that("a time limit has its units", {
  expect_identical(as_keywords(list(time_limit = as.difftime(2, units = "mins")))$time_limit, 120)
})

test_that("each option on the help page exists", {
  page <- paste(as.character(tools::Rd_db("corrclust")[["corrclust_options.Rd"]]), collapse = "")
  headings <- regmatches(page, gregexpr("\\\\item\\{(\\\\code\\{\\w+\\}(, )?)+", page))[[1]]
  names <- setdiff(unlist(strsplit(headings, "\\W+")), c("", "item", "code"))
  expect_gt(length(names), 40)
  for (name in names) {
    expect_error(do.call(corrclust, stats::setNames(list(people, sum), c("pairs", name))), paste0("^", name, ": "))
  }
})
