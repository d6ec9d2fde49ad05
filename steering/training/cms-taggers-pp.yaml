description: The likelihood and networks of cms-taggers-pp.
payload: cms-taggers-pp

simulation:
  function: billfish_processors.flavour.cms.samples:simulate
  steering: simulate-ttbar-pp
  events: 12000
per_file: {Jets.njets: 2}

trainer: billfish_processors.flavour.cms.training:train_taggers
options:
  steering: cms-taggers-pp
