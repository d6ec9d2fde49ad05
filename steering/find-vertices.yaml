description: Find each jet's secondary vertices with ZVRES.

processors:
  - include: prepare-jets
  - type: ZVTOP
    tracks: VertexTracks

tables:
  vertices:
    collection: Vertices
    columns: [jet, x, y, z, chi2, ndf, probability, ntracks, mass]
