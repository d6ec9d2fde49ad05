description: Simulate hadronic top pairs from protons at 14 TeV, without pile-up, in a CMS-like detector.
output: ttbar-pp-events.root
format: events
max_events: 1000

processors:
  - type: EventGenerator
    name: Generator
    reaction: ttbar
    beams: pp
    energy: 14000
    top_decays: hadronic
    beam_spot: [0.017, 0.017, 53]
  - type: DetectorSimulation
    name: Detector
    card: cms

# MCParticles holds the same particles, as the detector left them, and their secondaries.
keep: [drop GeneratorParticles]
