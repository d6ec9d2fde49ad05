description: The cuts of IsEM, tuned in bins of ET and |η| to keep 67% of the electrons.
base: electron-trees
payload: electron-cuts
more_features:
  et: et
  # Without enough straws, as beyond their acceptance, the cut on them is passed.
  Radiation: ifNANgiveX(HighThresholdFraction, 1)
steps:
  - type: cuts
    output: IsEM
    efficiency: 0.67
    edges: {et: [20, 30, 45], TrackEta: [0.8, 2.0]}
    bits:
      1: {HadronicLeakage: low}
      2: {E237OverE277: high}
      3: {MiddleWidth: low}
      4: {StripDeltaE: low, StripEmax2: low}
      5: {StripFraction: [0.005, null], StripTotalWidth: low, StripCoreWidth: low, Fside: low}
      6: {BLayerHits: [1, null], PixelHits: [1, null], SiliconHits: [7, null]}
      7: {D0: [null, 1]}
      8: {DeltaEta: [null, 0.005], DeltaPhi: [-0.02, 0.02]}
      9: {EOverP: [0.8, 2.5]}
      10: {Radiation: high}
