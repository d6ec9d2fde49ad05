format: 1
globaltags:
- name: ild
  state: published
  description: Flavour nets for ILD-like detectors, 91 to 500 GeV and 2 to 4 T.
  digest: e8111d4b9e3ae6a949627634de7004acb55c2bafc8d69abd25f15d5a08d15962
  payloads:
  - {name: flavour-nets-zvres, valid: '0,0,-1,-1', revision: 1, checksum: a49b0bc5ef1594da6ef0d8abf9fa28a2562bab4c0c687f78908bfcddd7b2d997}
