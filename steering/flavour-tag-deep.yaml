description: Vertices, b, c, s, gluon and light tags and quark charges of jets, with the deep tagger.
globaltags: [ild]

processors:
  - include: prepare-jets
  - type: billfish_processors.flavour.deep.origins:TrackOriginFinder
  - include: vertices-table
  - type: FlavourTagInputs
  - type: billfish_processors.flavour.deep.tag:DeepTag
  - type: VertexCharge
  - type: billfish_processors.flavour.parton:TrueParton
