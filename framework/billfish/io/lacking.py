"""What to tell somebody whose input cannot be vertexed."""

WITHOUT_TRACKS = (
    "Vertex finders and taggers need tracks with covariances. What needs only particles still "
    "runs: JetFinder, TrueJetFlavour, Select, Filter, and tables of stored jets, vertices and tags."
)
