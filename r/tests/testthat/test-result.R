test_that("the result is a factor with figures, which its parts and changed copies lose", {
  clusters <- corrclust(people)
  plain <- factor(c(ann = "ann", anne = "ann", bob = "bob"))
  expect_identical(factor(clusters), plain)
  expect_identical(clusters[2:3], plain[2:3])
  expect_identical(clusters[3, drop = TRUE], plain[3, drop = TRUE])
  expect_null(clusters$modularity)
  expect_identical(data.frame(clusters)[2:3, ], unname(plain[2:3]))
  expect_identical(unserialize(serialize(clusters, NULL))$cost, 1)
  clusters["bob"] <- plain["bob"] <- "ann"
  expect_identical(clusters, plain)
})

test_that("it prints its verdict, its reading and its first records", {
  expected <- "^3 records in 2 clusters, cost 1, optimal\ninput .*anne.*and 1 more record$"
  expect_output(print(corrclust(people), n = 2), expected)
  expect_output(print(corrclust(random_weights(40, seed = 1), fast = TRUE)), "bound [0-9.]+ \\(gap [0-9.]+%\\)")
})

test_that("the examples in the manual print what they show", {
  skip_if_not_installed("Seurat")
  skip_if_not(file.exists("manual.md"), "the manual comes with the tarball")
  lines <- readLines("manual.md")
  fences <- startsWith(lines, "```")
  code <- lines[!fences & c("", lines[fences])[cumsum(fences) + 1] == "```r"]
  printed <- capture.output(source(exprs = parse(text = code), local = new.env(), print.eval = TRUE))
  expect_gt(length(printed), 0)
  expect_identical(trimws(printed, "right"), substring(code[startsWith(code, "#> ")], 4))
})
