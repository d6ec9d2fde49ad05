description: The b taggers of CMS and their negative tags, for anti-kT jets in a detector like CMS.
globaltags: [ild]
constants:
  # A collection of identified electrons, in place of the particles' own lepton ID.
  electrons: null

processors:
  - type: JetFinder
    name: Jets
    algorithm: anti_kt
    radius: 0.5
    min_pt: 30
    max_eta: 2.4
  - type: TrackSelector
    name: Tracks
    max_z0: null
    max_chi2_per_ndf: 5
  - type: IPFit
    fitter: annealed
    chi2_cut: 9
    beam_spot: {size: [0.017, 0.017, 53]}
  - type: V0Removal
    min_conversion_radius: 25
  - type: TrackSelector
    name: VertexTracks
    tracks: V0FreeTracks
    particles: null
    selected: VertexTracks
    primary_vertex: PrimaryVertex
    max_d0: 2
    max_z0: 170
    min_pt: 1
    # Two pixel hits. The card counts no others.
    min_hits: {vertex: 2, forward: 1, tracker: 1}
  - type: AdaptiveVertexFinder
    tracks: VertexTracks
    vertices: CandidateVertices
    # The taggers apply the cone, since the negative tags need the vertices behind the IP.
    filters: {max_delta_r: 100}
  - type: CmsTaggers
    calibration: cms-jet-probability-pp
    weights: cms-taggers-pp
    electrons: ${electrons}
  - type: TrueConeFlavour

tables:
  jets:
    collection: Jets
    columns: {jet: index, px: px, py: py, pz: pz, energy: energy, pt: pt, cos_theta: cos_theta}
  events: {}
