description: The classifiers of the hadronic FEI, trained on billfish's own fast simulation.
payload: fei-hadronic
globaltags: [belle2]

simulation:
  function: billfish_processors.simulation.upsilon.samples:simulate_samples
  sample: fei
  events: BB
  enrichment: 0.9
  keep: 0.05
  collisions: 600000

trainer: billfish_processors.upsilon.fei.training.trainer:train_fei
options: {rows: 400000, steps: 8000}
