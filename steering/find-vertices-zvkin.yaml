description: Find each jet's secondary vertices with ZVKIN.

processors:
  - include: prepare-jets
  - type: billfish_processors.vertexing.zvkin:ZVKIN
    tracks: VertexTracks
  - include: vertices-table
