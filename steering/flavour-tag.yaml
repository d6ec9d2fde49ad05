description: Vertices, b and c tags and vertex charges of each event's jets.
globaltags: [ild]

processors:
  - include: find-vertices
  - type: FlavourTag
  - type: VertexCharge
