description: The likelihood ratio of electrons to fakes, from one density for each variable.
base: electron-trees
payload: electron-likelihood
steps:
  - {type: likelihood, output: Likelihood, bins: 40, priors: equal}
