description: Identify electrons with cuts, a likelihood and boosted trees.
globaltags: [atlas]
# An event is large and has few candidates, so smaller batches would mostly pay for their calls.
batch_size: 3000
batch_mib: 256

processors:
  - include: electron-candidates
  - include: electron-scores
