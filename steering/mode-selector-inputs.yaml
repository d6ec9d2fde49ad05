description: Hadronic B tags with all that ModeSelector needs, in use and in training.

processors:
  - include: fei
  - include: prepare-tags
  - type: DstarVeto
    particleLists: ["B+:tag", "B0:tag"]
  - type: TagContext
  - type: TrueCategory
