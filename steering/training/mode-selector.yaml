description: ModeSelector's category and main networks, on other events than those of the FEI.
payload: [modeSelector_cat_model_perf_c1, modeSelector_main_model_perf_c1]
globaltags: [belle2]

simulation:
  function: billfish_processors.simulation.upsilon.samples:simulate_samples
  sample: selector
  collisions: 1000000
  enrichment: 0.75
  continuum_share: 0.12
  keep: 0.1

trainer: billfish_processors.upsilon.mode_selector.training:train_mode_selector
options:
  networks:
    architecture: shared
    epochs: 8
    crossfeed_weight: 3
    signal_weight: 4
    name: fast-simulation
