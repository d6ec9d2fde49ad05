description: Boosted trees that tell electrons from jets, without isolation. They give BDT.
payload: electron-trees

simulation:
  function: billfish_processors.leptons.training:simulate_tables
  mixed_events: 100000
  signal_events: 25000
table: electrons
processors: [{include: electron-candidates}]
collection: Electrons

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
  - D0
  - BLayerHits
  - PixelHits
  - SiliconHits
  - TRTHits
  - HighThresholdFraction
optional: [StripDeltaE, StripEmax2, StripTotalWidth, StripCoreWidth, Fside, HighThresholdFraction]

label: IsTrueElectron
cut: et > 10
# A fake counts more as its ET rises, and three times if its shower is narrow and contained.
weight: >-
  weight * conditionalVariableSelector(IsTrueElectron == 1, 1,
  [1 + min(et, 200) / 100] * [1 + 2 * [HadronicLeakage < 0.03 and E237OverE277 > 0.88]])

models:
  barrel:
    where: abs(ClusterEta) < 1.37
    classes: &classes {fake: 0, electron: 1}
  transition:
    where: 1.37 <= abs(ClusterEta) < 1.52
    classes: *classes
  endcap:
    where: 1.52 <= abs(ClusterEta) < 2.5
    classes: *classes
steps:
  - {type: trees, output: BDT, trees: 300, leaves: 24, learning_rate: 0.06, min_leaf_rows: 40, l2: 5, input_fraction: 0.7}
