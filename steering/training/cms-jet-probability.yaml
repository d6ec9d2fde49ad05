description: The calibration of jet probability for cms-taggers. It needs no truth.
payload: cms-jet-probability

simulation:
  function: billfish_processors.flavour.cms.samples:simulate
  steering: simulate-z
  events: 30000
per_file: {Jets.njets: 2}

trainer: billfish_processors.flavour.cms.training:train_probability
options:
  steering: cms-taggers
  categories: {pixel_hits: 5, momentum: 2}
