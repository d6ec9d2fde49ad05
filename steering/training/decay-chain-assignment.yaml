description: The assignment network of DecayChainFinder.
payload: decay-chain-assignment

simulation:
  function: billfish_processors.flavour.training_samples:simulate_samples
  events: 300000
  card: ild
per_file: {Jets.njets: 2}

trainer: billfish_processors.vertexing.decay_chain.training:train_assignment
options: {epochs: 5}
