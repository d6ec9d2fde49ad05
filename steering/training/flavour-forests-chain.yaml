description: The four forests and the templates of flavour-tag-bdt.
payload: flavour-forests-chain

simulation:
  function: billfish_processors.flavour.training_samples:simulate_samples
  events: 300000
  card: ild
per_file: {Jets.njets: 2}

trainer: billfish_processors.flavour.lcfiplus.training:train_forests
options:
  finder: find-vertices-chain
  trees:
    trees: 170
    leaves: 24
    learning_rate: 0.12
    row_fraction: 0.5
    l2: 10
    min_leaf_rows: 50
    patience: 20
