description: IsEM, Likelihood, BDT and BDTIsolated for the ElectronCandidates of any input.

processors:
  - type: IsEM
  - type: MVA
    name: Likelihood
    weights: electron-likelihood
    collection: ElectronCandidates
    outputs: [Likelihood]
  - type: MVA
    name: BDT
    weights: electron-trees
    collection: ElectronCandidates
    outputs: [BDT]
  - type: MVA
    name: BDTIsolated
    weights: electron-trees-isolated
    collection: ElectronCandidates
    outputs: [BDTIsolated]
