description: Electron candidates with their variables and labels, which identification starts from.

processors:
  - type: billfish_processors.leptons.builder:ElectronBuilder
  - type: billfish_processors.leptons.isolation:ElectronIsolation
  - type: billfish_processors.leptons.isolation:MuonVeto
  - type: billfish_processors.leptons.truth:ElectronTruth

tables:
  electrons:
    collection: Electrons
    columns: &columns
      et: pt
      eta: eta
      phi: phi
      charge: charge
      Sample: eventExtraInfo(Sample)
      Slice: eventExtraInfo(Slice)
  vetoed_electrons:
    collection: VetoedElectrons
    columns: *columns
  true_electrons:
    collection: AcceptedElectrons
    columns: {et: pt, eta: eta}
  events: {}
