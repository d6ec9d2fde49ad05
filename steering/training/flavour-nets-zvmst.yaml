description: The flavour tag's nine nets, for vertices from ZVMST.
base: flavour-nets-zvres
payload: flavour-nets-zvmst

processors:
  - include: find-vertices-zvmst
  - type: FlavourTagInputs
