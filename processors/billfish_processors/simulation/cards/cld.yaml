# The CLD detector for FCC-ee, after the model CLD_o2_v07: all silicon.
# Lengths are in mm, energies in GeV, material in radiation lengths at normal incidence.
# Resolutions are in rφ and z for a barrel, and in rφ and r for a disc.
field: 2

# FCC-ee at 240 GeV. At the Z pole it is [0.00596, 0.0000238, 0.397].
beam_spot: {size: [0.0098, 0.0000254, 0.64]}

# Two cooled walls and a lining of gold, as much as 2.35 mm of beryllium.
beam_pipe: {radius: 10.85, material: 0.00666, nuclear_ratio: 0.6}

barrels:
  # Three double layers of pixels: 50 µm of silicon on 235 µm of support each.
  - {radius: 13.4, half_length: 109, material: 0.003, resolution: [0.003, 0.003], efficiency: 0.995, system: vertex}
  - {radius: 14.4, half_length: 109, material: 0.003, resolution: [0.003, 0.003], efficiency: 0.995, system: vertex}
  - {radius: 35.7, half_length: 109, material: 0.003, resolution: [0.003, 0.003], efficiency: 0.995, system: vertex}
  - {radius: 36.7, half_length: 109, material: 0.003, resolution: [0.003, 0.003], efficiency: 0.995, system: vertex}
  - {radius: 57.7, half_length: 109, material: 0.003, resolution: [0.003, 0.003], efficiency: 0.995, system: vertex}
  - {radius: 58.7, half_length: 109, material: 0.003, resolution: [0.003, 0.003], efficiency: 0.995, system: vertex}
  # The inner tracker with its supports, and the tube that carries it.
  - {radius: 127, half_length: 481.6, material: 0.0119, resolution: [0.007, 0.09], efficiency: 0.99}
  - {radius: 400, half_length: 481.6, material: 0.0119, resolution: [0.007, 0.09], efficiency: 0.99}
  - {radius: 670, half_length: 692.3, material: 0.0119, resolution: [0.007, 0.09], efficiency: 0.99}
  - {radius: 686, half_length: 2300, material: 0.0155}
  # The outer tracker.
  - {radius: 1000, half_length: 1264.2, material: 0.0128, resolution: [0.007, 0.09], efficiency: 0.99}
  - {radius: 1568, half_length: 1264.2, material: 0.0115, resolution: [0.007, 0.09], efficiency: 0.99}
  - {radius: 2136, half_length: 1264.2, material: 0.0115, resolution: [0.007, 0.09], efficiency: 0.99}

discs:
  # Three double discs of pixels.
  - {z: 159.5, inner_radius: 24, outer_radius: 102, material: 0.0018, resolution: [0.003, 0.003], efficiency: 0.99}
  - {z: 160.5, inner_radius: 24, outer_radius: 102, material: 0.0018, resolution: [0.003, 0.003], efficiency: 0.99}
  - {z: 229.5, inner_radius: 34.5, outer_radius: 102, material: 0.0018, resolution: [0.003, 0.003], efficiency: 0.99}
  - {z: 230.5, inner_radius: 34.5, outer_radius: 102, material: 0.0018, resolution: [0.003, 0.003], efficiency: 0.99}
  - {z: 299.5, inner_radius: 45, outer_radius: 102, material: 0.0018, resolution: [0.003, 0.003], efficiency: 0.99}
  - {z: 300.5, inner_radius: 45, outer_radius: 102, material: 0.0018, resolution: [0.003, 0.003], efficiency: 0.99}
  # The discs of the inner and outer trackers, between the barrels' services.
  - {z: 501.6, inner_radius: 127, outer_radius: 650, material: 0.006}
  - {z: 524, inner_radius: 79.5, outer_radius: 457, material: 0.0135, resolution: [0.005, 0.005], efficiency: 0.99}
  - {z: 808, inner_radius: 123.5, outer_radius: 652, material: 0.0133, resolution: [0.007, 0.09], efficiency: 0.99}
  - {z: 1093, inner_radius: 166, outer_radius: 663, material: 0.0133, resolution: [0.007, 0.09], efficiency: 0.99}
  - {z: 1284.2, inner_radius: 990, outer_radius: 2080, material: 0.006}
  - {z: 1310, inner_radius: 718, outer_radius: 2080, material: 0.0139, resolution: [0.007, 0.09], efficiency: 0.99, system: outer}
  - {z: 1377, inner_radius: 207.5, outer_radius: 660.5, material: 0.0136, resolution: [0.007, 0.09], efficiency: 0.99}
  - {z: 1617, inner_radius: 718, outer_radius: 2080, material: 0.0139, resolution: [0.007, 0.09], efficiency: 0.99, system: outer}
  - {z: 1661, inner_radius: 249.5, outer_radius: 657, material: 0.0136, resolution: [0.007, 0.09], efficiency: 0.99}
  - {z: 1883, inner_radius: 718, outer_radius: 2080, material: 0.0139, resolution: [0.007, 0.09], efficiency: 0.99, system: outer}
  - {z: 1946, inner_radius: 293, outer_radius: 640, material: 0.0139, resolution: [0.007, 0.09], efficiency: 0.99}
  - {z: 2189, inner_radius: 330, outer_radius: 647, material: 0.0139, resolution: [0.007, 0.09], efficiency: 0.99}
  - {z: 2190, inner_radius: 718, outer_radius: 2080, material: 0.0139, resolution: [0.007, 0.09], efficiency: 0.99, system: outer}

tracking:
  min_layer_hits: 4
  half_efficiency_pt: 0.1
  efficiency: 0.99
  wrong_hit_rate: 0.005
  min_length_if_stopped: 450

calorimeters:
  radius: 2150
  half_length: 2307
  inner_radius: 340
  photons: {stochastic: 0.16, constant: 0.01, position: 2, threshold: 0.15}
  hadrons: {stochastic: 0.55, constant: 0.03, position: 30, threshold: 0.8}

lepton_id:
  electrons: {efficiency: 0.9, fake_rate: 0.005, half_efficiency_momentum: 1.0}
  muons: {efficiency: 0.96, fake_rate: 0.006, half_efficiency_momentum: 3.0}
