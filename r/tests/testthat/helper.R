people <- data.frame(from = c("ann", "anne", "ann"), to = c("anne", "bob", "bob"), weight = c(3, 1, -2))

# Symmetric weights without ties, on records whose names are not in order.
random_weights <- function(size, seed) {
  set.seed(seed)
  weights <- matrix(stats::rnorm(size^2), size, dimnames = rep(list(sample(paste0("r", seq_len(size)))), 2))
  weights <- weights + t(weights)
  diag(weights) <- 0
  weights
}

pairs_of <- function(weights) {
  upper <- which(upper.tri(weights), arr.ind = TRUE)
  data.frame(from = rownames(weights)[upper[, 1]], to = rownames(weights)[upper[, 2]], weight = weights[upper])
}

# What clusters contradict, if they are in the order of the rows.
cost_of <- function(clusters, weights) {
  together <- outer(as.integer(clusters), as.integer(clusters), `==`)
  sum(abs(weights[together != (weights > 0)])) / 2
}

members <- function(clusters) {
  sort(unname(vapply(split(names(clusters), clusters), function(ids) paste(sort(ids), collapse = " "), "")))
}
