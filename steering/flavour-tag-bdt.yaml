description: As flavour-tag-chain, with boosted trees on the variables and categories of LCFIPlus.
globaltags: [ild]

processors:
  - include: find-vertices-chain
  - type: BoostedTreeTag
  - type: VertexCharge
