description: Identify electrons with cuts, a likelihood and boosted trees.
globaltags: [atlas]

processors:
  - include: electron-candidates
  - include: electron-scores
