description: Hadronic B+ and B0 tags at the Υ(4S), matched to the truth where there is any.
globaltags: [belle2]

processors:
  - type: BeamParameters
  - type: FEI
  - type: MatchMCTruth
    name: MatchTags
    lists: ["B+:feiHadronic", "B0:feiHadronic"]
