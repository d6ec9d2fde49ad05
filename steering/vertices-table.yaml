description: The table of secondary vertices, which every finder's steering includes.

tables:
  vertices:
    collection: Vertices
    columns: [jet, x, y, z, chi2, ndf, probability, ntracks, mass]
