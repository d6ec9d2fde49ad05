"""What to tell somebody whose input cannot be vertexed."""

WITHOUT_PARTICLES = (
    "Without reconstructed particles and tracks, no jets, vertices or tags can be found. Select, "
    "Filter, MVA and tables run on what the input holds, and simulate-hepmc on generated events."
)
WITHOUT_TRACKS = (
    "Vertex finders and taggers need tracks with covariances. What needs only particles still "
    "runs: JetFinder, TrueJetFlavour, Select, Filter, and tables of stored jets, vertices and tags."
)
