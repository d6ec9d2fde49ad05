description: Find each jet's secondary vertices with ZVKIN.

processors:
  - include: prepare-jets
  - type: ZVKIN
    tracks: VertexTracks
  - include: vertices-table
