description: Isolated leptons and photons, jets, selected tracks and the collision point.

processors:
  - type: IsolatedParticles
    name: Isolation
  - type: JetFinder
    name: Jets
    without: [Isolated]
    njets: 2
  - type: TrackSelector
    name: Tracks
    min_hits: {}
  - type: IPFit
  - type: V0Removal
  - type: TrackSelector
    name: VertexTracks
    tracks: V0FreeTracks
    particles: null
    selected: VertexTracks
    primary_vertex: PrimaryVertex
    max_d0: 5
    max_z0: 10
    max_d0_error: 0.25
    min_pt: 0.15
  - type: TrueJetFlavour

tables:
  jets:
    collection: Jets
    columns: {jet: index, px: px, py: py, pz: pz, energy: energy, cos_theta: cos_theta}
  events: {}
  isolated:
    collection: Isolated
    columns: {pdg: extraInfo(IsolatedPDG), charge: charge, px: px, py: py, pz: pz, energy: energy}
