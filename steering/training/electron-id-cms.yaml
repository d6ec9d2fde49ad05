description: The methods of electron-id for the electrons of CMS NanoAOD files, which -i gives.
payload: [electron-cuts, electron-likelihood, electron-trees, electron-trees-isolated]

trainer: billfish_processors.leptons.training:train_methods
options:
  columns: cms-electrons
  # Keys that replace those of every recipe below.
  shared:
    collection: ElectronCandidates
    features: [HadronicLeakage, SigmaIEtaIEta, R9, InverseEMinusInverseP, LostHits, ConversionVeto,
      D0, Significance, abs(ClusterEta)]
    more_features: []
    optional: []
    cut: et > 0
    weight: weight
    models:
      everywhere: {classes: {fake: [0], electron: [1]}}
  recipes:
    electron-cuts:
      cuts.edges: {}
      cuts.bits:
        1: {HadronicLeakage: low}
        3: {SigmaIEtaIEta: low}
        6: {LostHits: [null, 1], ConversionVeto: [1, null]}
        7: {D0: low}
        9: {InverseEMinusInverseP: middle}
    electron-likelihood: {likelihood.bins: 8}
    electron-trees: {trees.leaves: 4, trees.min_leaf_rows: 5}
    electron-trees-isolated:
      more_features: [Isolation, ChargedIsolation]
      trees.leaves: 4
      trees.min_leaf_rows: 5
