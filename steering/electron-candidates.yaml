description: Electron candidates with their variables and labels, which identification starts from.

processors:
  - type: ElectronBuilder
  - type: ElectronIsolation
  - type: MuonVeto
  - type: ElectronTruth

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
