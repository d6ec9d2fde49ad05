description: ATLAS's DAOD_PHYSLITE. Momenta are converted from MeV to GeV.
recognised_by: [EventInfoAuxDyn.eventNumber]
tree: CollectionTree
run: EventInfoAuxDyn.runNumber
event: EventInfoAuxDyn.eventNumber
weight: EventInfoAuxDyn.mcEventWeights[0]?
magnetic_field: 2
extra_info:
  "beam*": EventInfoAuxDyn.beam*?
collections:
  Tracks:
    type: Track
    optional: true
    columns:
      d0: InDetTrackParticlesAuxDyn.d0
      z0: InDetTrackParticlesAuxDyn.z0
      phi: InDetTrackParticlesAuxDyn.phi
      theta: InDetTrackParticlesAuxDyn.theta
      q_over_p: 1000 * InDetTrackParticlesAuxDyn.qOverP
      errors:
        - sqrt(InDetTrackParticlesAuxDyn.definingParametersCovMatrixDiag[0])
        - sqrt(InDetTrackParticlesAuxDyn.definingParametersCovMatrixDiag[1])
        - sqrt(InDetTrackParticlesAuxDyn.definingParametersCovMatrixDiag[2])
        - sqrt(InDetTrackParticlesAuxDyn.definingParametersCovMatrixDiag[3])
        - 1000 * sqrt(InDetTrackParticlesAuxDyn.definingParametersCovMatrixDiag[4])
      correlations: InDetTrackParticlesAuxDyn.definingParametersCovMatrixOffDiag
      reference_point:
        - EventInfoAuxDyn.beamPosX
        - EventInfoAuxDyn.beamPosY
        - InDetTrackParticlesAuxDyn.vz
      chi2: InDetTrackParticlesAuxDyn.chiSquared?
      ndf: InDetTrackParticlesAuxDyn.numberDoF?
      vertex_hits: InDetTrackParticlesAuxDyn.numberOfPixelHits?
      forward_hits: -1
      tracker_hits: InDetTrackParticlesAuxDyn.numberOfSCTHits?
  Particles:
    optional: true
    columns:
      p: 0.001 / abs(InDetTrackParticlesAuxDyn.qOverP)
      theta: InDetTrackParticlesAuxDyn.theta
      phi: InDetTrackParticlesAuxDyn.phi
      charge: sign(InDetTrackParticlesAuxDyn.qOverP)
      mass: 0.13957
    links:
      tracks: {to: Tracks}
  Jets:
    optional: true
    columns:
      pt: 0.001 * AnalysisJetsAuxDyn.pt
      eta: AnalysisJetsAuxDyn.eta
      phi: AnalysisJetsAuxDyn.phi
      mass: 0.001 * AnalysisJetsAuxDyn.m
    extra_info:
      "*TruthLabelID": AnalysisJetsAuxDyn.*TruthLabelID?
  Electrons:
    optional: true
    columns:
      pt: 0.001 * AnalysisElectronsAuxDyn.pt
      eta: AnalysisElectronsAuxDyn.eta
      phi: AnalysisElectronsAuxDyn.phi
      charge: AnalysisElectronsAuxDyn.charge
      pdg: -11 * AnalysisElectronsAuxDyn.charge
      mass: 0.000511
    extra_info:
      "truth*": AnalysisElectronsAuxDyn.truth*?
      "LH*": AnalysisElectronsAuxDyn.DFCommonElectronsLH*?
  PrimaryVertices:
    type: Vertex
    optional: true
    # Type 0 is a dummy.
    cut: PrimaryVerticesAuxDyn.vertexType > 0
    columns:
      x: PrimaryVerticesAuxDyn.x
      y: PrimaryVerticesAuxDyn.y
      z: PrimaryVerticesAuxDyn.z
      is_primary: PrimaryVerticesAuxDyn.vertexType == 1
