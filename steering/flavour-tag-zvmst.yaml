description: Vertices from ZVMST, with the b and c tags and vertex charges that they give.
globaltags: [ild]

processors:
  - include: find-vertices-zvmst
  - type: FlavourTag
    weights: flavour-nets-zvmst
  - type: VertexCharge
