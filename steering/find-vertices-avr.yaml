description: Find each jet's secondary vertices with the adaptive vertex reconstructor.

processors:
  - include: prepare-jets
  - type: AdaptiveVertexFinder
    name: AdaptiveVertexFinder
    tracks: VertexTracks
    # The published 0.5 suits cone jets. Durham jets are wider.
    filters: {max_delta_r: 1.0}
  - include: vertices-table
