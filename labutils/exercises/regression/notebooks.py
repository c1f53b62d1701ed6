"""The names of the lab's notebooks."""

LIKELIHOOD = "1-maximum-likelihood"
BAYESIAN = "2-bayesian-regression"
STOPPING = "3-stopping-distance"
