format: 1
globaltags:
- name: ild
  state: published
  description: Flavour nets for ILD-like detectors, 91 to 500 GeV and 2 to 4 T.
  digest: 872510c3e7a17fddc2675027deb0a193d83178961d2e59a5a29e1a4036768f1a
  payloads:
  - {name: cms-jet-probability, valid: '0,0,-1,-1', revision: 1, checksum: 18f12349cb1a22325864b3bcea664f004199ad1667801ca52eb98ee28b621688}
  - {name: cms-jet-probability-pp, valid: '0,0,-1,-1', revision: 1, checksum: 29175ebde0826c648ab859d5cf208e300a1663a8c7690a37193b31a3492f9d60}
  - {name: cms-taggers, valid: '0,0,-1,-1', revision: 1, checksum: 1ea0670a842afcc9c514b41830046e535ba8fd1a7dcebd8aaaf470478bdc16a4}
  - {name: cms-taggers-pp, valid: '0,0,-1,-1', revision: 1, checksum: 746fe4167c1f907c3c1aff1c484c64a707d59e8342c6d46cf56082f4a0a900eb}
  - {name: decay-chain-assignment, valid: '0,0,-1,-1', revision: 1, checksum: 2fdec7d60dbd22b25b328a50ff70ef1857ef5426c3d1652080118b6b60c361a9}
  - {name: flavour-deep, valid: '0,0,-1,-1', revision: 1, checksum: de88343fa2c5091008dfa12b1023b0d2cbc815b111107ce5a8ba8a204c37d0ea}
  - {name: flavour-nets-chain, valid: '0,0,-1,-1', revision: 1, checksum: 34b236668e10e4d742ce1f99a57ae8b30572d12c58e0273429bf2e4abff67623}
  - {name: flavour-nets-zvkin, valid: '0,0,-1,-1', revision: 1, checksum: 8d68fe058cfc8a3b84ae1216b6690e31b01c5b49dd0448dddae26b1581ad2b93}
  - {name: flavour-nets-zvmst, valid: '0,0,-1,-1', revision: 1, checksum: c6db79663341e6a9a7af6a4fbb2e26a867aaa60576d5aad0e23c9ed99d158f54}
  - {name: flavour-nets-zvres, valid: '0,0,-1,-1', revision: 2, checksum: d67e23368207511e8f8fa0fc23d47f5522fa0b53b8d7636def30414c4a3fa188}
  - {name: working-points-zvres, valid: '0,0,-1,-1', revision: 1, checksum: 17f7c9855dae6ac4795c5e0f4148450b93b08c22946fb03ee149e6c31ca55702}
