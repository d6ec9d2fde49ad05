# The IDEA detector for FCC-ee, with the layers of its Winter2023 fast simulation.
# Lengths are in mm, energies in GeV, material in radiation lengths at normal incidence.
# Resolutions are in rφ and z for a barrel, and in rφ and r for a disc.
field: 2

# FCC-ee at 240 GeV. At the Z pole it is [0.00596, 0.0000238, 0.397].
beam_spot: {size: [0.0098, 0.0000254, 0.64]}

# Two cooled walls and a lining of gold, as much as 2.35 mm of beryllium.
beam_pipe: {radius: 10, material: 0.00666, nuclear_ratio: 0.6}

barrels:
  # Pixels, each as much as 280 µm of silicon; the last has 470 µm.
  - {radius: 12, half_length: 96.5, material: 0.003, resolution: [0.003, 0.003], efficiency: 0.995, system: vertex}
  - {radius: 20, half_length: 160.9, material: 0.003, resolution: [0.003, 0.003], efficiency: 0.995, system: vertex}
  - {radius: 31.5, half_length: 257.5, material: 0.003, resolution: [0.003, 0.003], efficiency: 0.995, system: vertex}
  - {radius: 150, half_length: 160.9, material: 0.003, resolution: [0.003, 0.003], efficiency: 0.995}
  - {radius: 315, half_length: 326.3, material: 0.005, resolution: [0.007, 0.007], efficiency: 0.995}
  # The walls of the drift chamber, and the two layers of strips around it.
  - {radius: 345, half_length: 2125, material: 0.00084}
  - {radius: 2020, half_length: 2125, material: 0.012}
  - {radius: 2040, half_length: 2350, material: 0.005, resolution: [0.007, 0.09], efficiency: 0.99}
  - {radius: 2060, half_length: 2350, material: 0.005, resolution: [0.007, 0.09], efficiency: 0.99}

discs:
  - {z: 257.5, inner_radius: 36.5, outer_radius: 251.5, material: 0.003, resolution: [0.007, 0.007], efficiency: 0.995}
  - {z: 620, inner_radius: 75, outer_radius: 290, material: 0.003, resolution: [0.007, 0.007], efficiency: 0.995}
  - {z: 930, inner_radius: 105, outer_radius: 290, material: 0.003, resolution: [0.007, 0.007], efficiency: 0.995}
  # The end plate of the drift chamber, and the strips behind it.
  - {z: 2125, inner_radius: 345, outer_radius: 2020, material: 0.045}
  - {z: 2300, inner_radius: 350, outer_radius: 2020, material: 0.005, resolution: [0.007, 0.09], efficiency: 0.99, system: outer}
  - {z: 2320, inner_radius: 354, outer_radius: 2020, material: 0.005, resolution: [0.007, 0.09], efficiency: 0.99, system: outer}

# The drift chamber. Its wires measure z through a mean stereo angle of 67 mrad.
main_tracker:
  inner_radius: 360
  outer_radius: 2000
  half_length: 2000
  rows: 112
  material: 0.0012
  resolution: [0.1, 1.5]
  efficiency: 0.98

tracking:
  min_layer_hits: 4
  min_tracker_hits: 10
  half_efficiency_pt: 0.1
  efficiency: 0.99
  wrong_hit_rate: 0.005
  unmatched_rate: 0.01
  min_length_if_stopped: 450

# Crystals before a dual-readout calorimeter.
calorimeters:
  radius: 2250
  half_length: 2500
  inner_radius: 250
  photons: {stochastic: 0.03, constant: 0.005, noise: 0.002, position: 10, threshold: 0.1}
  hadrons: {stochastic: 0.3, constant: 0.01, noise: 0.05, position: 30, threshold: 0.5}

lepton_id:
  electrons: {efficiency: 0.95, fake_rate: 0.005, half_efficiency_momentum: 1.0}
  muons: {efficiency: 0.96, fake_rate: 0.006, half_efficiency_momentum: 3.0}
