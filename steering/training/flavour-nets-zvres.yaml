description: The flavour tag's nine nets, for vertices from ZVRES.
payload: flavour-nets-zvres
contract: 1

simulation:
  function: billfish_processors.flavour.training_samples:simulate_samples
  events: 300000
  card: ild
per_file: {Jets.njets: 2}

processors:
  - include: find-vertices
  - type: FlavourTagInputs
collection: Jets
table: jets

features: [
  JointProbRPhi, JointProbZ, D0Significance1, D0Significance2, Z0Significance1, Z0Significance2,
  Momentum1, Momentum2, NumTracksInVertices, DecayLength, DecayLengthSignificance, RawMomentum,
  PTCorrectedMass, SecondaryVertexProbability, NumVertices, DecayLengthSeedToIP, NumTracks,
  Significance3D1, Significance3D2, Significance3D3, Significance3D4, DisplacedMomentum1,
  DisplacedMomentum2, DisplacedPtRel1, DisplacedImpact1, HardestSignificance, HardestMomentum,
  LifetimeSum, NegativeSum, NumDisplaced, DisplacedMass, DisplacedEnergy, PromptEnergy,
  VertexMass, VertexEnergy, VertexTrackCharge, NumAttached, FirstVertexMass, LastVertexMass,
  FirstVertexDistance, MissingPt, FlightAngle, energy, cos_theta
]
label: TrueJetFlavour
# The flavour mix that the tags are probabilities for.
balance: {5: 0.3, 4: 0.25, 1: 0.45}
hold_out: 8

models:
  b_net-1vtx: {where: NumVertices == 1, classes: {background: [4, 1], BTag: 5}}
  c_net-1vtx: {where: NumVertices == 1, classes: {background: [5, 1], CTag: 4}}
  bc_net-1vtx: {where: NumVertices == 1, classes: {background: [5], BCTag: 4}}
  b_net-2vtx: {where: NumVertices == 2, classes: {background: [4, 1], BTag: 5}}
  c_net-2vtx: {where: NumVertices == 2, classes: {background: [5, 1], CTag: 4}}
  bc_net-2vtx: {where: NumVertices == 2, classes: {background: [5], BCTag: 4}}
  b_net-3vtx: {where: NumVertices >= 3, classes: {background: [4, 1], BTag: 5}}
  c_net-3vtx: {where: NumVertices >= 3, classes: {background: [5, 1], CTag: 4}}
  bc_net-3vtx: {where: NumVertices >= 3, classes: {background: [5], BCTag: 4}}

steps:
  - type: network
    hidden: [48, 24]
    activation: silu
    optimiser: adamw
    epochs: 25
    # Below its width an input enters linearly, and above it by its logarithm.
    transform: log
    each:
      JointProbRPhi: {width: 0.0001}
      JointProbZ: {width: 0.0001}
      SecondaryVertexProbability: {width: 0.001}
      DecayLength: {width: 0.1}
      DecayLengthSeedToIP: {width: 0.1}
      FirstVertexDistance: {width: 0.1}
      DisplacedImpact1: {width: 0.02}
      DisplacedPtRel1: {width: 0.3}
      MissingPt: {width: 0.3}
      FlightAngle: {width: 0.01}
      NumAttached: {transform: tanh, width: 30}
      NumDisplaced: {transform: tanh, width: 30}
      NumTracks: {transform: tanh, width: 30}
      NumTracksInVertices: {transform: tanh, width: 30}
      cos_theta: {transform: tanh, width: 30}
