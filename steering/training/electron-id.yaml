description: The cuts, the likelihood and both sets of trees of electron-id, in one training.
payload: [electron-cuts, electron-likelihood, electron-trees, electron-trees-isolated]

simulation:
  function: billfish_processors.leptons.training:simulate_tables
  mixed_events: 100000
  signal_events: 25000
trainer: billfish_processors.leptons.training:train_methods
options:
  recipes:
    electron-cuts: {}
    electron-likelihood: {}
    electron-trees: {}
    electron-trees-isolated: {}
