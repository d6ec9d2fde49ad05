description: The flavour tag's nine nets, for vertices from DecayChainFinder.
base: flavour-nets-zvres
payload: flavour-nets-chain

processors:
  - include: find-vertices-chain
  - type: FlavourTagInputs

more_features: [
  ChainCharmOdds, ChainBottomOdds, ChainBottomTracks, ChainCascadeTracks, ChainCharmTracks,
  ChainOtherTracks
]
