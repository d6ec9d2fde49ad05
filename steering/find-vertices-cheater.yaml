description: >-
  Fit each jet's true b, c and tau decay vertices. This reads the truth, and serves to measure what
  the real finders lose.

processors:
  - include: prepare-jets
  - type: VertexCheater
    tracks: VertexTracks
  - include: vertices-table
