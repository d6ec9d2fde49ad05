description: Find each jet's b and c decay points, also those of one track, with DecayChainFinder.

processors:
  - include: prepare-jets
  - type: billfish_processors.vertexing.decay_chain.finder:DecayChainFinder
  - include: vertices-table
