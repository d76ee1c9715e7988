# Far too hard to prove, so only an interrupt ends the run before its time limit.
hard <- random_weights(200, seed = 1)

test_that("an interrupt ends the call and the work, and the next call is not harmed", {
  threads <- function() length(dir("/proc/self/task"))
  before <- threads()
  system(sprintf("(sleep 1; kill -INT %d)", Sys.getpid()), wait = FALSE)
  began <- Sys.time()
  outcome <- tryCatch(corrclust(hard, time_limit = 300, threads = 2), interrupt = function(signal) "heard")
  expect_identical(outcome, "heard")
  seconds <- function() difftime(Sys.time(), began, units = "secs")
  while (threads() > before && seconds() < 150) Sys.sleep(0.05)
  expect_lt(seconds(), 150)
  expect_identical(corrclust(people)$cost, 1)
})

test_that("R may fork after a run", {
  cost <- function(...) corrclust(hard, fast = TRUE, bound = FALSE, threads = 2)$cost
  expected <- cost()
  expect_identical(parallel::mclapply(1:2, cost, mc.cores = 2), list(expected, expected))
})
