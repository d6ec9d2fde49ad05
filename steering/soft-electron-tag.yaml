description: The taggers of cms-taggers-pp, with the soft electrons that boosted trees find in jets.
globaltags: [atlas]

processors:
  - include: soft-electron-candidates
  - type: MVA
    name: BDTSoft
    weights: electron-trees-soft
    collection: ElectronCandidates
    outputs: [BDTSoft]
  - type: Select
    name: SoftElectrons
    collection: Electrons
    selected: SoftElectrons
    cut: extraInfo(BDTSoft) > 0.3
  - include: cms-taggers-pp
    constants: {electrons: SoftElectrons}

tables:
  electrons:
    collection: Electrons
    columns: {et: pt, eta: eta}
