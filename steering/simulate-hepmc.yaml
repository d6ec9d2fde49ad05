description: Pass the events of HepMC3 files through the ILD detector.
output: simulated-events.root
format: events

processors:
  - type: DetectorSimulation
    name: Detector
    card: ild

# MCParticles holds the same particles, as the detector left them, and their secondaries.
keep: [drop GeneratorParticles]
