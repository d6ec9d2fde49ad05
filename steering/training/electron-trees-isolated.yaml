description: Boosted trees that tell electrons from jets, with isolation. They give BDTIsolated.
base: electron-trees
payload: electron-trees-isolated
more_features:
  CaloIsolation: CaloIsolation
  TracksInCone: TracksInCone
  TrackPtInCone: TrackPtInCone
  RelativeTrackPt: TrackPtInCone / et
steps:
  - {type: trees, output: BDTIsolated, trees: 300, leaves: 24, learning_rate: 0.06, min_leaf_rows: 40, l2: 5, input_fraction: 0.7}
