description: The network of DeepTag.
payload: flavour-deep

simulation:
  function: billfish_processors.flavour.deep.samples:simulate_deep_samples
  events: 300000
  card: ild
per_file: {Jets.njets: 2}

trainer: billfish_processors.flavour.deep.training:train_deep
options: {steps: 5000}
