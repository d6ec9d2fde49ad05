description: Simulate hadronic top pairs at 500 GeV in the ILD detector.
output: ttbar-events.root
format: events
max_events: 1000

processors:
  - type: EventGenerator
    name: Generator
    reaction: ttbar
    energy: 500
    isr: true
    top_decays: hadronic
  - type: DetectorSimulation
    name: Detector
    card: ild

# MCParticles holds the same particles, as the detector left them, and their secondaries.
keep: [drop GeneratorParticles]
