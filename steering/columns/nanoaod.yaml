description: CMS NanoAOD. Lengths are converted from cm to mm.
recognised_by: [luminosityBlock, run, event]
tree: Events
run: run
event: event
weight: genWeight?
magnetic_field: 3.8
extra_info:
  luminosityBlock: luminosityBlock
  PV_x: 10 * PV_x?
  PV_y: 10 * PV_y?
  PV_z: 10 * PV_z?
  PV_npvs: PV_npvs?
  PV_npvsGood: PV_npvsGood?
  MET_pt: MET_pt?
  MET_phi: MET_phi?
  PuppiMET_pt: PuppiMET_pt?
  PuppiMET_phi: PuppiMET_phi?
collections:
  Electrons:
    optional: true
    columns:
      pt: Electron_pt
      eta: Electron_eta
      phi: Electron_phi
      mass: 0.000511
      charge: Electron_charge?
      pdg: Electron_pdgId?
    extra_info:
      "*": Electron_*
      dxy: 10 * Electron_dxy?
      dxyErr: 10 * Electron_dxyErr?
      dz: 10 * Electron_dz?
      dzErr: 10 * Electron_dzErr?
      ip3d: 10 * Electron_ip3d?
  Muons:
    optional: true
    columns:
      pt: Muon_pt
      eta: Muon_eta
      phi: Muon_phi
      mass: 0.105658
      charge: Muon_charge?
      pdg: Muon_pdgId?
    extra_info:
      "*": Muon_*
      dxy: 10 * Muon_dxy?
      dxybs: 10 * Muon_dxybs?
      dxyErr: 10 * Muon_dxyErr?
      dz: 10 * Muon_dz?
      dzErr: 10 * Muon_dzErr?
      ip3d: 10 * Muon_ip3d?
  Photons:
    optional: true
    columns: {pt: Photon_pt, eta: Photon_eta, phi: Photon_phi, mass: 0, charge: 0, pdg: 22}
    extra_info: {"*": Photon_*}
  Taus:
    optional: true
    columns: {pt: Tau_pt, eta: Tau_eta, phi: Tau_phi, mass: Tau_mass, charge: Tau_charge}
    extra_info:
      "*": Tau_*
      dxy: 10 * Tau_dxy?
      dz: 10 * Tau_dz?
  Jets:
    optional: true
    columns: {pt: Jet_pt, eta: Jet_eta, phi: Jet_phi, mass: Jet_mass}
    extra_info:
      "*": Jet_*
      TrueJetFlavour: max(Jet_hadronFlavour, 1)?
  FatJets:
    optional: true
    columns: {pt: FatJet_pt, eta: FatJet_eta, phi: FatJet_phi, mass: FatJet_mass}
    extra_info: {"*": FatJet_*}
  SecondaryVertices:
    type: Vertex
    optional: true
    columns:
      x: 10 * SV_x
      y: 10 * SV_y
      z: 10 * SV_z
      chi2: SV_chi2 * SV_ndof
      ndf: SV_ndof
      mass: SV_mass
    extra_info:
      dlen: 10 * SV_dlen?
      dlenSig: SV_dlenSig?
      dxy: 10 * SV_dxy?
      dxySig: SV_dxySig?
      pAngle: SV_pAngle?
      nTracks: SV_ntracks?
      pt: SV_pt?
      eta: SV_eta?
      phi: SV_phi?
  GenJets:
    optional: true
    columns: {pt: GenJet_pt, eta: GenJet_eta, phi: GenJet_phi, mass: GenJet_mass}
    extra_info:
      hadronFlavour: GenJet_hadronFlavour?
      partonFlavour: GenJet_partonFlavour?
  MCParticles:
    type: MCParticle
    optional: true
    columns:
      pt: GenPart_pt
      eta: GenPart_eta
      phi: GenPart_phi
      mass: GenPart_mass
      pdg: GenPart_pdgId
      generator_status: GenPart_status
    extra_info:
      statusFlags: GenPart_statusFlags?
    links:
      parents: {to: MCParticles, index: GenPart_genPartIdxMother}
