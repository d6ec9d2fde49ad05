description: Identify the electrons of CMS NanoAOD, with the globaltag that `billfish train electron-id-cms` made.
columns: cms-electrons

processors:
  - include: electron-scores

tables:
  electrons:
    collection: ElectronCandidates
    columns: {et: pt, eta: eta}
