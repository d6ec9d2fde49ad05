description: Simulate electrons, jets and muons from protons at 14 TeV, in a layered calorimeter.
output: electron-events.root
format: events
max_events: 1000

processors:
  - type: ProtonGenerator
    name: Generator
  - type: LayeredDetector
    name: Detector
    single_precision: true

# MCParticles holds the harder of the same particles, as the detector left them.
keep: [drop GeneratorParticles]
