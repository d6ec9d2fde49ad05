description: The calibration of jet probability for cms-taggers-pp. It needs no truth.
payload: cms-jet-probability-pp

simulation:
  function: billfish_processors.flavour.cms.samples:simulate
  steering: simulate-ttbar-pp
  events: 12000
per_file: {Jets.njets: 2}

trainer: billfish_processors.flavour.cms.training:train_probability
options:
  steering: cms-taggers-pp
