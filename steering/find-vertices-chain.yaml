description: Find each jet's b and c decay points, also those of one track, with DecayChainFinder.

processors:
  - include: prepare-jets
  - type: DecayChainFinder
  - include: vertices-table
