# A detector like CMS in its first years: three layers of pixels inside ten of strips.
# Lengths are in mm, energies in GeV, material in radiation lengths at normal incidence.
# Resolutions are in rφ and z for a barrel, and in rφ and r for a disc.
field: 3.8

# 0.8 mm of beryllium.
beam_pipe: {radius: 29.4, material: 0.0023, nuclear_ratio: 0.84}

barrels:
  # Pixels of 100 × 150 µm, and the tube that carries them.
  - {radius: 44, half_length: 265, material: 0.02, resolution: [0.01, 0.02], efficiency: 0.98, system: vertex}
  - {radius: 73, half_length: 265, material: 0.02, resolution: [0.01, 0.02], efficiency: 0.98, system: vertex}
  - {radius: 102, half_length: 265, material: 0.02, resolution: [0.01, 0.02], efficiency: 0.98, system: vertex}
  - {radius: 200, half_length: 2700, material: 0.015}
  # Strips measure to their pitch over √12. Along z they give only their own length over √12,
  # except in the first two layers of each barrel, which have a second sensor at a small angle.
  - {radius: 255, half_length: 700, material: 0.045, resolution: [0.023, 0.23], efficiency: 0.99}
  - {radius: 339, half_length: 700, material: 0.045, resolution: [0.023, 0.23], efficiency: 0.99}
  - {radius: 418, half_length: 700, material: 0.025, resolution: [0.035, 34], efficiency: 0.99}
  - {radius: 498, half_length: 700, material: 0.025, resolution: [0.035, 34], efficiency: 0.99}
  - {radius: 608, half_length: 1090, material: 0.04, resolution: [0.053, 0.53], efficiency: 0.99}
  - {radius: 692, half_length: 1090, material: 0.04, resolution: [0.053, 0.53], efficiency: 0.99}
  - {radius: 780, half_length: 1090, material: 0.02, resolution: [0.053, 53], efficiency: 0.99}
  - {radius: 868, half_length: 1090, material: 0.02, resolution: [0.053, 53], efficiency: 0.99}
  - {radius: 965, half_length: 1090, material: 0.02, resolution: [0.035, 53], efficiency: 0.99}
  - {radius: 1080, half_length: 1090, material: 0.02, resolution: [0.035, 53], efficiency: 0.99}

discs:
  - {z: 345, inner_radius: 60, outer_radius: 150, material: 0.025, resolution: [0.015, 0.02], efficiency: 0.98, system: vertex}
  - {z: 465, inner_radius: 60, outer_radius: 150, material: 0.025, resolution: [0.015, 0.02], efficiency: 0.98, system: vertex}
  # Three small discs of strips and nine large ones. Some of their rings measure the radius.
  - {z: 780, inner_radius: 230, outer_radius: 500, material: 0.05, resolution: [0.035, 0.5], efficiency: 0.99, system: outer}
  - {z: 900, inner_radius: 230, outer_radius: 500, material: 0.05, resolution: [0.035, 0.5], efficiency: 0.99, system: outer}
  - {z: 1030, inner_radius: 230, outer_radius: 500, material: 0.05, resolution: [0.035, 0.5], efficiency: 0.99, system: outer}
  - {z: 1320, inner_radius: 230, outer_radius: 1100, material: 0.04, resolution: [0.04, 1], efficiency: 0.99, system: outer}
  - {z: 1460, inner_radius: 230, outer_radius: 1100, material: 0.04, resolution: [0.04, 1], efficiency: 0.99, system: outer}
  - {z: 1600, inner_radius: 230, outer_radius: 1100, material: 0.04, resolution: [0.04, 1], efficiency: 0.99, system: outer}
  - {z: 1740, inner_radius: 320, outer_radius: 1100, material: 0.04, resolution: [0.04, 1], efficiency: 0.99, system: outer}
  - {z: 1880, inner_radius: 320, outer_radius: 1100, material: 0.04, resolution: [0.04, 1], efficiency: 0.99, system: outer}
  - {z: 2060, inner_radius: 320, outer_radius: 1100, material: 0.04, resolution: [0.04, 1], efficiency: 0.99, system: outer}
  - {z: 2250, inner_radius: 390, outer_radius: 1100, material: 0.04, resolution: [0.04, 1], efficiency: 0.99, system: outer}
  - {z: 2450, inner_radius: 390, outer_radius: 1100, material: 0.04, resolution: [0.04, 1], efficiency: 0.99, system: outer}
  - {z: 2670, inner_radius: 500, outer_radius: 1100, material: 0.04, resolution: [0.04, 1], efficiency: 0.99, system: outer}

tracking:
  min_layer_hits: 5
  half_efficiency_pt: 0.3
  efficiency: 0.97
  max_chi2_per_hit: 20
  wrong_hit_rate: 0.01
  search_window: 5
  min_length_if_stopped: 450

calorimeters:
  radius: 1290
  half_length: 3150
  inner_radius: 315
  photons: {stochastic: 0.04, constant: 0.005, position: 3, threshold: 0.3}
  hadrons: {stochastic: 1.1, constant: 0.09, position: 50, threshold: 1.5}

lepton_id:
  electrons: {efficiency: 0.6, fake_rate: 0.01, half_efficiency_momentum: 2.5}
  muons: {efficiency: 0.95, fake_rate: 0.004, half_efficiency_momentum: 4.0}
