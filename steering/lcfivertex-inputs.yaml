description: >-
  Vertices, tag inputs and charges of a file's own jets, with the parameters that LCFIVertex had in
  ILD's 2008 production. It serves to compare with stored results; flavour-tag is better.

processors:
  - type: JetFinder
    name: Jets
    existing: Durham_6Jets
  - type: TrackSelector
    name: IPTracks
  - type: IPFit
    fitter: kalman
  # ZVRES and the attachment axis started from a fixed point, whatever the fit gave.
  - type: IPFit
    name: FixedIP
    primary_vertex: FixedIP
    fitter: none
    beam_spot: {size: [0.005, 0.005, 0.02]}
  - type: TrackSelector
    name: TagTracks
    selected: TagTracks
    max_d0: 20
    max_z0: 20
    min_pt: 0.1
    min_hits: {vertex: 3, forward: 3, tracker: 20}
  - type: TrackSelector
    name: VertexTracks
    tracks: TagTracks
    selected: VertexTracks
    max_d0: 10
    max_d0_error: 0.5
  - type: ZVTOP
    tracks: VertexTracks
    primary_vertex: FixedIP
    ip_weight: 1
    axis_weight_per_gev: 0.125
    trim_chi2_cut: 10
    resolver_cut: 0.6
    propagate_errors: false
  - type: FlavourTagInputs
    tracks: TagTracks
    axis_origin: FixedIP
    joint_probability:
      resolution_rphi: [0.943512, 0.191583, 0.334776, 0.168117, 0.0196978]
      resolution_z: [1.09571, 0.220066, 0.292588, 0.15417, 0.0251253]
    corrected_mass: {square_pt: false}
  - type: VertexCharge
    tracks: TagTracks
    primary_vertex: FixedIP
    bottom: {all_vertex_tracks: true, min_fraction: 0.18, max_fraction: 2.5, max_miss: 1, min_ip_chi2: 0}
    charm: {all_vertex_tracks: false, min_fraction: 0.5, max_fraction: 2.5, max_miss: 1, min_ip_chi2: 0}
  - type: TrueJetFlavour

tables:
  jets:
    collection: Jets
    columns: {jet: index, px: px, py: py, pz: pz, energy: energy}
  vertices:
    collection: Vertices
    columns: [jet, x, y, z, chi2, ndf, probability, ntracks, mass]
  events: {}
