# The cards that shipped weights learnt from, where the weightfile itself does not say.
# A payload is known by the start of its checksum, so that it may be in any globaltag.
- card: ild
  digest: 8d85ef27f874
  payloads:
    cms-jet-probability: 9a00bbf91446e20b
    cms-taggers: e5dd6becb8e38d39
    decay-chain-assignment: 2fdec7d60dbd22b2
    flavour-deep: de88343fa2c50910
    flavour-forests-chain: 25449838e30366c5
    flavour-nets-chain: 5e170f978c122724
    flavour-nets-zvkin: 6ef255c22f3d7bcb
    flavour-nets-zvmst: 127aa67c2bcec337
    flavour-nets-zvres: d12efebad09e2ecc
    significance-fit: 42718bc728011fc3
    working-points-zvres: 15e41726465c1011
- card: cms
  digest: 426b0e49d5e7
  payloads:
    cms-jet-probability-pp: bc768225c5681ca4
    cms-taggers-pp: 60383f11cfdacdf7
- card: belle2
  digest: 1d5a364b2caf
  payloads:
    fei-hadronic: 848fda133a273cec
    modeSelector_cat_model_perf_c1: a43be86249a8c15f
    modeSelector_main_model_perf_c1: dad980463c5a01d5
- card: atlas
  digest: e499498fb500
  payloads:
    electron-adaboost: 73797e2f8543b147
    electron-cuts: b06accab5b852b88
    electron-likelihood: 7cfc5369542f07e9
    electron-trees: ab40a6b096473ee3
    electron-trees-isolated: 1b06a5681333682e
    electron-trees-soft: 23628f54f099e169
    electron-working-points: 86905279a0e35f35
