description: Find each jet's secondary vertices with ZVRES.

processors:
  - include: prepare-jets
  - type: ZVTOP
    tracks: VertexTracks
  - include: vertices-table
