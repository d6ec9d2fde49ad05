description: Simulate hadronic Z decays in the ILD detector.
output: z-events.root
format: events
max_events: 1000

processors:
  - type: EventGenerator
    name: Generator
    reaction: qq
    energy: 91.1876
  - type: DetectorSimulation
    name: Detector
    card: ild

# MCParticles holds the same particles, as the detector left them, and their secondaries.
keep: [drop GeneratorParticles]
