description: Simulate ZH production at 250 GeV in the ILD detector.
output: zh-events.root
format: events
max_events: 1000

processors:
  - type: EventGenerator
    name: Generator
    reaction: zh
    energy: 250
    isr: true
  - type: DetectorSimulation
    name: Detector
    card: ild

# MCParticles holds the same particles, as the detector left them, and their secondaries.
keep: [drop GeneratorParticles]
