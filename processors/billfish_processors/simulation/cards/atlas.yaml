# A tracker like ATLAS's at the start of the LHC, for LayeredDetector.
# Lengths are in mm, energies in GeV, material in radiation lengths at normal incidence.
field: 2.0

beam_pipe: {radius: 29, material: 0.0045, nuclear_ratio: 0.7}

barrels:
  - {radius: 50.5, half_length: 400, material: 0.03, resolution: [0.012, 0.115], efficiency: 0.97, system: vertex}
  - {radius: 88.5, half_length: 400, material: 0.03, resolution: [0.012, 0.115], efficiency: 0.97, system: vertex}
  - {radius: 122.5, half_length: 400, material: 0.03, resolution: [0.012, 0.115], efficiency: 0.97, system: vertex}
  # The pixels' support tube and services.
  - {radius: 230, half_length: 2800, material: 0.03}
  # Two sides of strips at a small angle.
  - {radius: 299, half_length: 749, material: 0.03, resolution: [0.017, 0.58], efficiency: 0.98}
  - {radius: 371, half_length: 749, material: 0.03, resolution: [0.017, 0.58], efficiency: 0.98}
  - {radius: 443, half_length: 749, material: 0.03, resolution: [0.017, 0.58], efficiency: 0.98}
  - {radius: 514, half_length: 749, material: 0.03, resolution: [0.017, 0.58], efficiency: 0.98}
  # Photons convert and electrons radiate only in surfaces, so these two hold the straws' material.
  - {radius: 562, half_length: 2710, material: 0.09}
  - {radius: 1070, half_length: 2710, material: 0.14}

discs:
  - {z: 495, inner_radius: 89, outer_radius: 150, material: 0.04, resolution: [0.012, 0.115], efficiency: 0.97, system: vertex}
  - {z: 580, inner_radius: 89, outer_radius: 150, material: 0.04, resolution: [0.012, 0.115], efficiency: 0.97, system: vertex}
  - {z: 650, inner_radius: 89, outer_radius: 150, material: 0.04, resolution: [0.012, 0.115], efficiency: 0.97, system: vertex}
  # The barrel's services.
  - {z: 800, inner_radius: 275, outer_radius: 560, material: 0.08}
  - {z: 854, inner_radius: 337, outer_radius: 560, material: 0.04, resolution: [0.017, 0.58], efficiency: 0.98, system: outer}
  - {z: 934, inner_radius: 275, outer_radius: 560, material: 0.04, resolution: [0.017, 0.58], efficiency: 0.98, system: outer}
  - {z: 1092, inner_radius: 275, outer_radius: 560, material: 0.04, resolution: [0.017, 0.58], efficiency: 0.98, system: outer}
  - {z: 1300, inner_radius: 275, outer_radius: 560, material: 0.04, resolution: [0.017, 0.58], efficiency: 0.98, system: outer}
  - {z: 1400, inner_radius: 275, outer_radius: 560, material: 0.04, resolution: [0.017, 0.58], efficiency: 0.98, system: outer}
  - {z: 1771, inner_radius: 275, outer_radius: 560, material: 0.04, resolution: [0.017, 0.58], efficiency: 0.98, system: outer}
  - {z: 2115, inner_radius: 337, outer_radius: 560, material: 0.04, resolution: [0.017, 0.58], efficiency: 0.98, system: outer}
  - {z: 2505, inner_radius: 408, outer_radius: 560, material: 0.04, resolution: [0.017, 0.58], efficiency: 0.98, system: outer}
  - {z: 2720, inner_radius: 439, outer_radius: 560, material: 0.04, resolution: [0.017, 0.58], efficiency: 0.98, system: outer}

# The straws of the transition-radiation tracker measure nothing along their length.
main_tracker:
  inner_radius: 563
  outer_radius: 1066
  half_length: 2710
  rows: 36
  material: 0
  resolution: [0.13, 400]
  efficiency: 0.94

tracking:
  min_layer_hits: 4
  # More than there are: the straws alone find no track.
  min_tracker_hits: 100
  half_efficiency_pt: 0.5
  efficiency: 0.98
  wrong_hit_rate: 0.02
  search_window: 5
  min_length_if_stopped: 450

# The face of the layered calorimeter. The two responses serve only the neutral Particles.
calorimeters:
  radius: 1500
  half_length: 3700
  inner_radius: 300
  photons: {stochastic: 0.1, constant: 0.007, position: 5, threshold: 0.5}
  hadrons: {stochastic: 0.5, constant: 0.03, position: 50, threshold: 1.0}

# Electrons are left to electron-id. Muons are those that the muon chambers confirm.
lepton_id:
  electrons: {efficiency: 0, fake_rate: 0, half_efficiency_momentum: 1}
  muons: {efficiency: 0.99, fake_rate: 0.001, half_efficiency_momentum: 3.0}
