description: The b taggers of CMS and their negative tags, for Durham jets in a detector like ILD.
globaltags: [ild]

processors:
  - include: prepare-jets
  - type: AdaptiveVertexFinder
    tracks: VertexTracks
    vertices: CandidateVertices
    # The taggers apply the cone, since the negative tags need the vertices behind the IP.
    filters: {max_delta_r: 100}
  - type: CmsTaggers
    # Durham jets are wider than cone jets, and a light detector measures soft tracks well.
    track_cuts: {min_pt: 0.5, min_hits: 0}
    cones: {tracks: 1.5, probability: 1.5, vertices: 1.0, leptons: 1.0}
