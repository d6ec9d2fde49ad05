description: The cuts on Likelihood, BDT and BDTIsolated that keep 90, 82 and 67% of the electrons.
payload: electron-working-points
seed: 2
simulation:
  function: billfish_processors.leptons.training:simulate_tables
  steering: electron-id
  min_et: 10
  # Stored tables would hold the scores of earlier weights.
  reuse: false
  mixed_events: 0
  signal_events: 8000
trainer: billfish_processors.leptons.training:derive_working_points
