format: 1
globaltags:
- name: ild
  state: published
  description: Flavour nets for ILD-like detectors, 91 to 500 GeV and 2 to 4 T.
  digest: 2433bbd2a5309ba6bfeab17f0691ba9c4f77c385ec7625518690bf829d698930
  payloads:
  - {name: flavour-nets-zvkin, valid: '0,0,-1,-1', revision: 1, checksum: 8d68fe058cfc8a3b84ae1216b6690e31b01c5b49dd0448dddae26b1581ad2b93}
  - {name: flavour-nets-zvmst, valid: '0,0,-1,-1', revision: 1, checksum: c6db79663341e6a9a7af6a4fbb2e26a867aaa60576d5aad0e23c9ed99d158f54}
  - {name: flavour-nets-zvres, valid: '0,0,-1,-1', revision: 2, checksum: d67e23368207511e8f8fa0fc23d47f5522fa0b53b8d7636def30414c4a3fa188}
