description: Electron candidates down to 3 GeV, without isolation, as jets hold them.

processors:
  - type: ElectronBuilder
    min_et: 3
  - type: MuonVeto
  - type: ElectronTruth
