description: The tags that ModeSelector expects, chosen from the FEI's, with their events' shapes.
globaltags: [belle2]

processors:
  - type: Merge
    name: AllTags
    collections: [B+:feiHadronic, B0:feiHadronic]
    merged: B:all
  - type: Select
    name: Preselection
    collection: B:all
    selected: B:preselected
    cut: sigProb > 0.001 and Mbc > 5.23 and -0.15 < deltaE < 0.1
  - type: RestOfEvent
    name: CleanMask
    if: Preselection > 0
    mask: cleanMask
    tracks: dr < 20 and abs(dz) < 40 and pt > 0.2 and thetaInCDCAcceptance
    clusters: >-
      [clusterReg == 1 and E > 0.08 or clusterReg == 2 and E > 0.03 or clusterReg == 3 and E > 0.06]
      and clusterNHits > 1.5 and abs(clusterTiming) < 200 and thetaInCDCAcceptance
  - type: ContinuumSuppression
    candidates: B:preselected
    mask: cleanMask
  - type: Select
    name: Tags
    collection: B:preselected
    selected: B:tag
    cut: cosTBTO < 0.9
  - {type: Select, name: ChargedTags, collection: "B:tag", selected: "B+:tag", cut: abs(PDG) == 521}
  - {type: Select, name: NeutralTags, collection: "B:tag", selected: "B0:tag", cut: abs(PDG) == 511}
  - type: EventShape
    if: Tags > 0
    cut: >-
      thetaInCDCAcceptance and [charge != 0 and pt > 0.1 and dr < 5 and abs(dz) < 30
      or charge == 0 and E > 0.05 and abs(clusterTiming) < 200]
