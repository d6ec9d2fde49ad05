description: Find each jet's b and c decay points, also those of one track, with DecayChainFinder.
globaltags: [ild]

processors:
  - include: prepare-jets
  - type: DecayChainFinder
  - include: vertices-table
