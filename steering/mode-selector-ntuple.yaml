description: ModeSelector on the candidates of an FEI ntuple.
globaltags: [belle2]

processors:
  - include: fei-ntuple
  - type: ModeSelector
    addDstarVetoReco: false

tables:
  events: {}
  candidates: {collection: "B:tag", columns: [PDG]}
