description: The resolution of LCFIVertex's joint probability. It needs no truth.
payload: significance-fit

simulation:
  function: billfish_processors.flavour.cms.samples:simulate
  steering: simulate-z
  events: 30000
per_file: {Jets.njets: 2}

trainer: billfish_processors.flavour.significance_training:train_significance_fit
options:
  steering: flavour-tag
