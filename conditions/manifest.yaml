format: 1
globaltags:
- name: ild
  state: published
  description: Flavour nets for ILD-like detectors, 91 to 500 GeV and 2 to 4 T.
  digest: 7464aac83bdfe6c1ca226128784a6bcf43d51128b787c2bd441ac62a00dd14bf
  payloads:
  - {name: flavour-nets-zvres, valid: '0,0,-1,-1', revision: 2, checksum: d67e23368207511e8f8fa0fc23d47f5522fa0b53b8d7636def30414c4a3fa188}
