description: Vertices, b, c, s, gluon and light tags and quark charges of jets, with the deep tagger.
globaltags: [ild]

processors:
  - include: prepare-jets
  - type: TrackOriginFinder
  - include: vertices-table
  - type: FlavourTagInputs
  - type: DeepTag
  - type: VertexCharge
  - type: TrueParton
