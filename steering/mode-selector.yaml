description: Hadronic B tags at the Y(4S), with ModeSelector's event category and best candidates.
globaltags: [belle2]

processors:
  - include: mode-selector-inputs
  - type: ModeSelector
    addDstarVetoReco: false

tables:
  events: {}
  candidates:
    collection: "B:tag"
    columns:
      PDG: PDG
      Mbc: Mbc
      deltaE: deltaE
      Bdaughter_sigProb: daughter(0, extraInfo(SignalProbability))
      Bdaughter2_sigProb: daughter(1, extraInfo(SignalProbability))
      Bdaughter_chiProb: daughter(0, extraInfo(chiProb))
