format: 1
globaltags:
- name: atlas
  state: published
  description: Electron identification, trained on billfish's own fast simulation.
  digest: 236ca254398f279185b1ffd20b760aa67d5429b846cd4d54f613891be2ea3c84
  payloads:
  - {name: electron-adaboost, valid: '0,0,-1,-1', revision: 1, checksum: 73797e2f8543b147fb6cadac2fdc289dc6998b4d79cc75c6887480ab6cead816}
  - {name: electron-cuts, valid: '0,0,-1,-1', revision: 1, checksum: b06accab5b852b88f7eb8ad9f4eef9c8d4182d5471b5865e2396f4a9f0f97ab2}
  - {name: electron-likelihood, valid: '0,0,-1,-1', revision: 1, checksum: 7cfc5369542f07e925f9ac8484884b504547bf356c612024439baea30ed964c2}
  - {name: electron-trees, valid: '0,0,-1,-1', revision: 1, checksum: ab40a6b096473ee3a83946a1602ae5c83d79ee7f03f7736f546a7fa4116780cb}
  - {name: electron-trees-isolated, valid: '0,0,-1,-1', revision: 1, checksum: 1b06a5681333682e350ec25328febf38ab0eb6e185095cb071301cd91fa3d6b6}
  - {name: electron-trees-soft, valid: '0,0,-1,-1', revision: 1, checksum: 23628f54f099e169b398e6160d26c967f1e0614c0f73ce15ce97fffd2d042663}
  - {name: electron-working-points, valid: '0,0,-1,-1', revision: 1, checksum: 86905279a0e35f3523210dfaf2fd8ba46c94de0b1a9a00e538689173ccb1209d}
- name: belle2
  state: published
  description: Beams and B tagging at the Y(4S), trained on billfish's own fast simulation.
  digest: d4acd863f8f7749a6c3a8b08f7b44965b00ffa123b6c8ab439557b50a9e26afc
  payloads:
  - {name: beam-parameters, valid: '0,0,-1,-1', revision: 1, checksum: 66a52cd98d540bc87993bb3989351440eb3fa9cb256c72e18ed01381a30db40f}
  - {name: fei-hadronic, valid: '0,0,-1,-1', revision: 1, checksum: 848fda133a273cec2b99be1f44b695b837abb17723fc928dcd03a7f402e0ddb2}
  - {name: modeSelector_cat_model_perf_c1, valid: '0,0,-1,-1', revision: 2, checksum: a43be86249a8c15f951520ffdf6b146b462e6740afde98ecbe1229c892636686}
  - {name: modeSelector_main_model_perf_c1, valid: '0,0,-1,-1', revision: 2, checksum: dad980463c5a01d550aeae5d5f43e2fbaa6c24be83bb03f149268f46f9752a46}
- name: ild
  state: published
  description: Flavour nets for ILD-like detectors, 91 to 500 GeV and 2 to 4 T.
  digest: a7d884c15c3682d372300d09bdf43109c6b7ffb0f251cf1fc0e1000fe3f0de86
  payloads:
  - {name: cms-jet-probability, valid: '0,0,-1,-1', revision: 2, checksum: 9a00bbf91446e20b752664dd2a0a6cd6a3ea2667359ae87a2d39651533ba6258}
  - {name: cms-jet-probability-pp, valid: '0,0,-1,-1', revision: 2, checksum: bc768225c5681ca48fe5aca67c96e75b81d90bc72d8aebebdccd214a2bf93e79}
  - {name: cms-taggers, valid: '0,0,-1,-1', revision: 2, checksum: e5dd6becb8e38d39088f708253e1aa7766c42b31edf387564571a3ab3216594c}
  - {name: cms-taggers-pp, valid: '0,0,-1,-1', revision: 2, checksum: 60383f11cfdacdf70286f376ff40abb7347159fbf444bba9e7f3c2250cf06562}
  - {name: decay-chain-assignment, valid: '0,0,-1,-1', revision: 1, checksum: 2fdec7d60dbd22b25b328a50ff70ef1857ef5426c3d1652080118b6b60c361a9}
  - {name: flavour-deep, valid: '0,0,-1,-1', revision: 1, checksum: de88343fa2c5091008dfa12b1023b0d2cbc815b111107ce5a8ba8a204c37d0ea}
  - {name: flavour-forests-chain, valid: '0,0,-1,-1', revision: 1, checksum: 25449838e30366c56444b516b922b0ee61bc7e36f4b54aa8cfc5641fc37c8467}
  - {name: flavour-nets-chain, valid: '0,0,-1,-1', revision: 2, checksum: 5e170f978c122724a997b3b833b0647564b207754ed043a5c6794a5b1b27f911}
  - {name: flavour-nets-zvkin, valid: '0,0,-1,-1', revision: 2, checksum: 6ef255c22f3d7bcb5dcde9e856c33140826bfba0c086881867b20065af7a42ed}
  - {name: flavour-nets-zvmst, valid: '0,0,-1,-1', revision: 2, checksum: 127aa67c2bcec33778da7cb818e28f69ca48176f925d18a04d602e3639518cbd}
  - {name: flavour-nets-zvres, valid: '0,0,-1,-1', revision: 3, checksum: d12efebad09e2ecc254a7a3a8b646f9bf929b948cea10b2304720e6444f848b0}
  - {name: significance-fit, valid: '0,0,-1,-1', revision: 1, checksum: 42718bc728011fc3c88374a84cb3cf6cb45389493930e42aea5df717a41926f9}
  - {name: working-points-zvres, valid: '0,0,-1,-1', revision: 2, checksum: 15e41726465c101169ec834d79eabe5dc5faafdfd8c55b432bdeb799fcfc2c1d}
