description: The output of Delphes. Its tracks have errors, but no correlations.
recognised_by: [Event_size]
tree: Delphes
event: Event.Number[0]?
weight: Event.Weight[0]?
# The files do not record it. Any value gives the same momenta; it only sets the tracks' bending.
magnetic_field: 3.8
collections:
  Tracks:
    type: Track
    optional: true
    columns:
      # Delphes's D0 has the opposite sign.
      d0: -Track.D0
      z0: Track.DZ
      phi: Track.Phi
      theta: atan2(1, Track.CtgTheta)
      q_over_p: Track.Charge / Track.P
      errors:
        - Track.ErrorD0
        - Track.ErrorDZ
        - Track.ErrorPhi
        - Track.ErrorCtgTheta / (1 + Track.CtgTheta ** 2)
        - Track.ErrorP / Track.P ** 2
      vertex_hits: -1
      forward_hits: -1
      tracker_hits: -1
  Particles:
    optional: true
    columns: {pt: Track.PT, eta: Track.Eta, phi: Track.Phi, charge: Track.Charge, mass: 0.13957}
    links:
      tracks: {to: Tracks}
  Jets:
    optional: true
    columns: {pt: Jet.PT, eta: Jet.Eta, phi: Jet.Phi, mass: Jet.Mass}
    extra_info:
      Flavor: Jet.Flavor
      DelphesBTag: Jet.BTag
      DelphesTauTag: Jet.TauTag
      TrueJetFlavour: conditionalVariableSelector(4 <= Jet.Flavor <= 5, Jet.Flavor, 1)
  Electrons:
    optional: true
    columns:
      pt: Electron.PT
      eta: Electron.Eta
      phi: Electron.Phi
      charge: Electron.Charge
      pdg: -11 * Electron.Charge
      mass: 0.000511
  Muons:
    optional: true
    columns:
      pt: Muon.PT
      eta: Muon.Eta
      phi: Muon.Phi
      charge: Muon.Charge
      pdg: -13 * Muon.Charge
      mass: 0.105658
