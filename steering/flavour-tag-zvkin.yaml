description: Vertices from ZVKIN, with the b and c tags and vertex charges that they give.
globaltags: [ild]

processors:
  - include: find-vertices-zvkin
  - type: FlavourTag
    weights: flavour-nets-zvkin
  - type: VertexCharge
  - type: ChargeDipole
