description: Find each jet's secondary vertices with ZVMST.

processors:
  - include: prepare-jets
  - type: ZVMST
    tracks: VertexTracks
  - include: vertices-table
