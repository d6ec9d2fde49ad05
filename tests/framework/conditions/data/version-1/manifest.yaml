format: 1
globaltags:
- name: '2024.10'
  state: published
  description: Première
  digest: f9459a084649c880cf52c713d8685598eabd060cbfad22673944a855a67ba6c5
  payloads:
  - {name: nets, valid: '0,1,0,5', revision: 1, checksum: f408830bcc7fab370819172244aa32e3ba66a848835911c02629d9a4dff77992}
  - {name: nets, valid: '3,7,-1,-1', revision: 2, checksum: 089001a35679a33ef3db0ca350db9b9a2f0136e0e327577b04b3b98127470961}
- name: 'no'
  state: open
  description: ''
  payloads:
  - {name: beam, valid: '0,0,-1,-1', revision: 1, checksum: be2bdbb3100e41191874b192057ae7418f549e9d4ec8b3eb1a3ada7b9453d365}
