description: basf2 ntuples of hadronic FEI tags, with a row for each B+ and B0 candidate.
experiment: __experiment__
run: __run__
event: __event__
group_by: ["__production__?"]
weight: __weight__?

extra_info:
  - sphericity
  - thrust
  - thrustAxisCosTheta
  - aplanarity
  - foxWolframR2
  - harmonicMomentThrust0
  - harmonicMomentThrust1
  - harmonicMomentThrust2
  - TrueCategory?

collections:
  "B+:tag":
    cut: abs(PDG) == 521
    never_empty: true
    columns: {pdg: PDG}
    extra_info: &inputs
      - decayModeID
      - SignalProbability
      - chiProb
      - Bdaughter_sigProb
      - Bdaughter2_sigProb
      - Bdaughter_chiProb
      - Dst0_deltaMassDiff
      - Dstp_deltaMassDiff
      - deltaE
      - Mbc
      - cosTBTO
      - context_*?
      - rival_*?
      - Dst0_chiProb?
      - Dstp_chiProb?
      - isSignal?
      - isContinuumEvent?
      - mostcommonBTagIndex?
      - mostcommonBTagPDG?
      - mostcommonBTagDeltaP?
      - genDecayModeID?
  "B0:tag":
    cut: abs(PDG) == 511
    never_empty: true
    columns: {pdg: PDG}
    extra_info: *inputs
