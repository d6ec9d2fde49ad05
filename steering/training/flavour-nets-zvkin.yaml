description: The flavour tag's nine nets, for vertices from ZVKIN.
base: flavour-nets-zvres
payload: flavour-nets-zvkin

processors:
  - include: find-vertices-zvkin
  - type: FlavourTagInputs
