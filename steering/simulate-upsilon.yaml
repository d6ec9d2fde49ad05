description: Simulate Y(4S) decays and continuum in a detector like Belle II.
output: upsilon-events.root
format: events
max_events: 1000
globaltags: [belle2]

processors:
  - type: UpsilonGenerator
    name: Generator
  - type: DetectorSimulation
    name: Detector
    card: belle2
    single_precision: true

# MCParticles holds the same particles, as the detector left them, and their secondaries.
keep: [drop GeneratorParticles]
