description: Boosted trees for electrons in jets, down to 3 GeV. They give BDTSoft.
base: electron-trees
payload: electron-trees-soft
processors: [{include: soft-electron-candidates}]
# No isolation, and no impact parameter, which the soft-electron tagger uses itself.
features:
  - HadronicLeakage
  - E237OverE277
  - MiddleWidth
  - StripFraction
  - StripDeltaE
  - StripEmax2
  - StripTotalWidth
  - StripCoreWidth
  - Fside
  - DeltaEta
  - DeltaPhi
  - EOverP
  - TrackEta
  - BLayerHits
  - PixelHits
  - SiliconHits
  - TRTHits
  - HighThresholdFraction
label: TrueOrigin
cut: et > 3
weight: weight
models:
  barrel:
    where: abs(ClusterEta) < 1.37
    classes: &classes {fake: [3, 4, 5, 6], electron: 2}
  transition:
    where: 1.37 <= abs(ClusterEta) < 1.52
    classes: *classes
  endcap:
    where: 1.52 <= abs(ClusterEta) < 2.5
    classes: *classes
steps:
  - {type: trees, output: BDTSoft, trees: 200, leaves: 10, learning_rate: 0.1, min_leaf_rows: 200, l2: 30}
