"""Analysis of decays: particle lists, candidates and what is measured around them."""
