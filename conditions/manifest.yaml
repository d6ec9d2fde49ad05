format: 1
globaltags:
- name: ild
  state: published
  description: Flavour nets for ILD-like detectors, 91 to 500 GeV and 2 to 4 T.
  digest: f304e88659a1de42f9908b3a00005d13939fdbaa9fc769b96a9beda85b737639
  payloads:
  - {name: decay-chain-assignment, valid: '0,0,-1,-1', revision: 1, checksum: 2fdec7d60dbd22b25b328a50ff70ef1857ef5426c3d1652080118b6b60c361a9}
  - {name: flavour-nets-chain, valid: '0,0,-1,-1', revision: 1, checksum: 34b236668e10e4d742ce1f99a57ae8b30572d12c58e0273429bf2e4abff67623}
  - {name: flavour-nets-zvkin, valid: '0,0,-1,-1', revision: 1, checksum: 8d68fe058cfc8a3b84ae1216b6690e31b01c5b49dd0448dddae26b1581ad2b93}
  - {name: flavour-nets-zvmst, valid: '0,0,-1,-1', revision: 1, checksum: c6db79663341e6a9a7af6a4fbb2e26a867aaa60576d5aad0e23c9ed99d158f54}
  - {name: flavour-nets-zvres, valid: '0,0,-1,-1', revision: 2, checksum: d67e23368207511e8f8fa0fc23d47f5522fa0b53b8d7636def30414c4a3fa188}
