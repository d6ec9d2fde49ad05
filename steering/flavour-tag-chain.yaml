description: Vertices, b and c tags and vertex charges of each event's jets, with DecayChainFinder.
globaltags: [ild]

processors:
  - include: find-vertices-chain
  - type: FlavourTag
    weights: flavour-nets-chain
  - type: VertexCharge
