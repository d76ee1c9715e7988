testthat::test_check("corrclust")
