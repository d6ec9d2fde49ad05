description: The B tags of an FEI ntuple, as the lists and variables that ModeSelector reads.
columns: fei-ntuple

aliases:
  Bdaughter_sigProb: extraInfo(Bdaughter_sigProb)
  Bdaughter2_sigProb: extraInfo(Bdaughter2_sigProb)
  Bdaughter_chiProb: extraInfo(Bdaughter_chiProb)
  deltaE: extraInfo(deltaE)
  Mbc: extraInfo(Mbc)
  isContinuumEvent: extraInfo(isContinuumEvent)

processors:
  - type: Merge
    collections: ["B+:tag", "B0:tag"]
    merged: "B:tag"
