description: Find each jet's secondary vertices with ZVMST.

processors:
  - include: prepare-jets
  - type: billfish_processors.vertexing.zvmst:ZVMST
    tracks: VertexTracks
  - include: vertices-table
