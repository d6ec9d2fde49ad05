"""The inputs of the flavour tag, which are also ExtraInfo keys of the jets."""

#: In the order, and with the placeholders, of LCFIVertex.
LCFIVERTEX_INPUTS = {
    "JointProbRPhi": "Chance that all tracks come from the IP, in rφ; -1 without tracks.",
    "JointProbZ": "The same in z.",
    "D0Significance1": "Largest signed rφ significance of a well-measured track; -100 if none.",
    "D0Significance2": "The second largest; -100 if none.",
    "Z0Significance1": "Signed z significance of the first of those tracks; -100 if none.",
    "Z0Significance2": "The same for the second.",
    "Momentum1": "Momentum of the first, GeV; 0 if none.",
    "Momentum2": "The same for the second.",
    "NumTracksInVertices": "Tracks in secondary vertices.",
    "DecayLength": "Length of the most significant hop from one vertex to the next, mm.",
    "DecayLengthSignificance": "Its significance.",
    "RawMomentum": "Momentum of the attached tracks, GeV.",
    "PTCorrectedMass": "Their mass, corrected for missing transverse momentum, GeV.",
    "SecondaryVertexProbability": "χ² probability that they all meet in one point.",
    "NumVertices": "Vertices of the jet, the primary counting as one.",
    "DecayLengthSeedToIP": "Distance of the outermost vertex from the IP, mm.",
}

#: Ours. The 3D significances count only tracks that pass near the IP and the jet axis.
FURTHER_INPUTS = {
    "NumTracks": "Selected tracks of the jet.",
    "Significance3D1": "Largest signed 3D significance of a track near the jet axis; 0 if none.",
    "Significance3D2": "The second largest; 0 if none.",
    "Significance3D3": "The third largest; 0 if none.",
    "Significance3D4": "The fourth largest; 0 if none.",
    "DisplacedMomentum1": "Momentum of the first of those tracks, GeV; 0 if none.",
    "DisplacedMomentum2": "The same for the second.",
    "DisplacedPtRel1": "Momentum of the first across the jet axis, GeV; 0 if none.",
    "DisplacedImpact1": "Its distance from the IP, mm; 0 if none.",
    "HardestSignificance": "Signed 3D significance of the track of highest momentum; 0 if none.",
    "HardestMomentum": "Its momentum, GeV; 0 if none.",
    "LifetimeSum": "Sum of ln(1 + S²) over tracks of positive 3D significance S, capped for each.",
    "NegativeSum": "The same over tracks of negative significance.",
    "NumDisplaced": "Tracks with a 3D significance above 3.",
    "DisplacedMass": "Their invariant mass, GeV.",
    "DisplacedEnergy": "Their energy, GeV.",
    "PromptEnergy": "Energy of the tracks within 2 standard deviations of the IP, GeV.",
    "VertexMass": "Invariant mass of all tracks in secondary vertices, GeV.",
    "VertexEnergy": "Their energy, GeV.",
    "VertexTrackCharge": "The size of their summed charge.",
    "NumAttached": "Attached tracks.",
    "FirstVertexMass": "Mass of the innermost secondary vertex, GeV.",
    "LastVertexMass": "Mass of the outermost, GeV.",
    "FirstVertexDistance": "Distance of the innermost from the IP, mm.",
    "MissingPt": "Momentum of the vertex tracks across the line to the outermost vertex, GeV.",
    "FlightAngle": "Angle between that line and the jet, rad.",
}

TAG_INPUTS = LCFIVERTEX_INPUTS | FURTHER_INPUTS
