# The ILD detector for the International Linear Collider, after the ILD_00 model.
# Lengths are in mm, energies in GeV, material in radiation lengths at normal incidence.
# Resolutions are in rφ and z for a barrel, and in rφ and r for a disc.
field: 3.5

# The shipped weights learnt from fits without it, since it wanders in real files.
beam_spot: {size: [0.0005, 0.00001, 0.2], constrains_fit: false}

# 0.5 mm of beryllium.
beam_pipe: {radius: 14.75, material: 0.00142, nuclear_ratio: 0.84}

barrels:
  # Three double layers of pixels: 50 µm of silicon on 134 µm of carbon fibre each. The ladders
  # are flat and overlap, which adds up to 2% to their mean radius and 12% to their material.
  - {radius: 16.3, half_length: 62.5, material: 0.0012, resolution: [0.0028, 0.0028], efficiency: 0.995, system: vertex}
  - {radius: 18.3, half_length: 62.5, material: 0.00112, resolution: [0.0028, 0.0028], efficiency: 0.995, system: vertex}
  - {radius: 37.5, half_length: 125, material: 0.00112, resolution: [0.0028, 0.0028], efficiency: 0.995, system: vertex}
  - {radius: 39.5, half_length: 125, material: 0.00112, resolution: [0.0028, 0.0028], efficiency: 0.995, system: vertex}
  - {radius: 58.4, half_length: 125, material: 0.00112, resolution: [0.0028, 0.0028], efficiency: 0.995, system: vertex}
  - {radius: 60.4, half_length: 125, material: 0.00112, resolution: [0.0028, 0.0028], efficiency: 0.995, system: vertex}
  # The beryllium shell that carries them, and the aluminium cryostat.
  - {radius: 65.2, half_length: 145, material: 0.0014, nuclear_ratio: 0.84}
  - {radius: 100.2, half_length: 170, material: 0.0056}
  # The inner strip layers: 275 µm of silicon on 1 mm of carbon fibre.
  - {radius: 165, half_length: 371.3, material: 0.0069, resolution: [0.007, 0.05], efficiency: 0.99}
  - {radius: 309, half_length: 644.9, material: 0.0069, resolution: [0.007, 0.05], efficiency: 0.99}
  # The field cage of the time projection chamber.
  - {radius: 329.6, half_length: 2350, material: 0.013}
  - {radius: 1807, half_length: 2350, material: 0.02}
  # The outer strip layers.
  - {radius: 1833, half_length: 2350, material: 0.0069, resolution: [0.007, 0.05], efficiency: 0.99}
  - {radius: 1835, half_length: 2350, material: 0.0069, resolution: [0.007, 0.05], efficiency: 0.99}

discs:
  # The end of the cryostat.
  - {z: 170.25, inner_radius: 24.2, outer_radius: 100, material: 0.0056}
  # Three discs of pixels and four of strips, on Kapton.
  - {z: 220, inner_radius: 39, outer_radius: 164, material: 0.002, resolution: [0.007, 0.007], efficiency: 0.99}
  - {z: 371.3, inner_radius: 49.6, outer_radius: 164, material: 0.002, resolution: [0.007, 0.007], efficiency: 0.99}
  - {z: 644.9, inner_radius: 70.1, outer_radius: 308, material: 0.002, resolution: [0.007, 0.007], efficiency: 0.99}
  - {z: 1046.1, inner_radius: 100.3, outer_radius: 309, material: 0.0082, resolution: [0.007, 0.007], efficiency: 0.99}
  - {z: 1447.3, inner_radius: 130.4, outer_radius: 309, material: 0.0082, resolution: [0.007, 0.007], efficiency: 0.99}
  - {z: 1848.5, inner_radius: 160.4, outer_radius: 309, material: 0.0082, resolution: [0.007, 0.007], efficiency: 0.99}
  - {z: 2250, inner_radius: 190.5, outer_radius: 309, material: 0.0082, resolution: [0.007, 0.007], efficiency: 0.99}

main_tracker:
  inner_radius: 395
  outer_radius: 1739
  half_length: 2247.5
  rows: 224
  material: 0.0116
  resolution: [0.05, 0.4]
  diffusion: [0.0019, 0.025]
  pad_angle_resolution: 0.9
  efficiency: 0.98

tracking:
  min_layer_hits: 4
  min_tracker_hits: 10
  half_efficiency_pt: 0.1
  efficiency: 0.99
  max_chi2_per_hit: 20
  wrong_hit_rate: 0.005
  search_window: 5
  unmatched_rate: 0.01
  min_length_if_stopped: 450

calorimeters:
  radius: 1847
  half_length: 2450
  inner_radius: 250
  photons: {stochastic: 0.17, constant: 0.01, position: 2, threshold: 0.15}
  hadrons: {stochastic: 0.55, constant: 0.03, position: 30, threshold: 0.8}

lepton_id:
  electrons: {efficiency: 0.9, fake_rate: 0.005, half_efficiency_momentum: 1.0}
  muons: {efficiency: 0.96, fake_rate: 0.006, half_efficiency_momentum: 3.0}
