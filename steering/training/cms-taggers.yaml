description: The likelihood and networks of cms-taggers.
payload: cms-taggers

simulation:
  function: billfish_processors.flavour.training_samples:simulate_samples
  events: 300000
  card: ild
per_file: {Jets.njets: 2}

trainer: billfish_processors.flavour.cms.training:train_taggers
options:
  steering: cms-taggers
  categories: {pixel_hits: 5, momentum: 2}
  jets_per_file: 5000
