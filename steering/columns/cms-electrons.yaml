description: The electrons of CMS NanoAOD, as candidates to identify.
tree: Events
run: run
event: event
collections:
  ElectronCandidates:
    columns: {pt: Electron_pt, eta: Electron_eta, phi: Electron_phi, mass: 0.000511}
    extra_info:
      # Prompt, or from a prompt tau. Data have no such branch.
      IsTrueElectron: Electron_genPartFlav == 1 or Electron_genPartFlav == 15?
      ClusterEta: Electron_eta + Electron_deltaEtaSC
      HadronicLeakage: Electron_hoe
      SigmaIEtaIEta: Electron_sieie
      R9: Electron_r9
      InverseEMinusInverseP: Electron_eInvMinusPInv
      LostHits: Electron_lostHits
      ConversionVeto: Electron_convVeto
      D0: 10 * abs(Electron_dxy)
      Significance: Electron_sip3d
      Isolation: Electron_pfRelIso03_all
      ChargedIsolation: Electron_pfRelIso03_chg
