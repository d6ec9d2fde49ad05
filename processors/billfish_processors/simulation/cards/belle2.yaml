# A detector like Belle II at SuperKEKB.
# Lengths are in mm, energies in GeV, material in radiation lengths at normal incidence, and polar
# angles in degrees. Layers are symmetric in z, and as long as the forward side needs.
field: 1.5

# Two walls of beryllium with paraffin between them, and a lining of gold.
beam_pipe: {radius: 11, material: 0.007, nuclear_ratio: 0.5}

barrels:
  # Two layers of pixels.
  - {radius: 14, half_length: 50, material: 0.002, resolution: [0.012, 0.014], efficiency: 0.98, system: vertex}
  - {radius: 22, half_length: 76, material: 0.002, resolution: [0.012, 0.014], efficiency: 0.98, system: vertex}
  # Four layers of double-sided strips.
  - {radius: 39, half_length: 132, material: 0.0075, resolution: [0.010, 0.022], efficiency: 0.99, system: vertex}
  - {radius: 80, half_length: 266, material: 0.0075, resolution: [0.013, 0.030], efficiency: 0.99, system: vertex}
  - {radius: 104, half_length: 345, material: 0.0075, resolution: [0.013, 0.030], efficiency: 0.99, system: vertex}
  - {radius: 135, half_length: 446, material: 0.0075, resolution: [0.013, 0.030], efficiency: 0.99, system: vertex}
  # The cover of the vertex detector and the inner wall of the drift chamber.
  - {radius: 160, half_length: 530, material: 0.005}

# The drift chamber. Its 24 stereo layers are stood for by a coarse z in all 56.
main_tracker:
  inner_radius: 168
  outer_radius: 1111
  half_length: 1450
  rows: 56
  material: 0.0045
  resolution: [0.14, 3.0]
  efficiency: 0.95

tracking:
  polar_range: [17, 150]
  min_layer_hits: 4
  min_tracker_hits: 10
  half_efficiency_pt: 0.065
  efficiency: 0.96
  wrong_hit_rate: 0.005
  unmatched_rate: 0.01
  min_length_if_stopped: 300

calorimeters:
  radius: 1250
  half_length: 1960
  inner_radius: 400
  photons: {stochastic: 0.012, constant: 0.0134, noise: 0.002, position: 3, position_stochastic: 6, threshold: 0.02}
  hadrons: {stochastic: 0.03, constant: 0.1, position: 40, threshold: 0.02}

clusters:
  forward: [12.4, 31.4]
  barrel: [32.2, 128.7]
  backward: [130.7, 155.1]
  photon_efficiency: 0.94
  leak_rate: 0.25
  leak_size: 0.025
  crystals: 13.5
  passing_energy: 0.19
  interaction_rate: 0.55
  matching_efficiency: 0.93
  split_offs: {per_shower: 0.7, energy: 0.06, distance: 250}
  background: {per_event: 3, energy: 0.04, time_window: 250}

# How many σ each species lies from the pion.
particle_id:
  momenta:  [0.1, 0.3, 0.5, 0.7, 1.0, 2.0, 3.0, 4.0]
  electron: [2.0, 3.0, 3.6, 4.0, 4.3, 4.3, 4.3, 4.3]
  muon:     [1.5, 0.8, 1.2, 2.7, 3.1, 3.2, 3.2, 3.2]
  kaon:     [5.0, 4.5, 3.6, 3.0, 2.6, 2.5, 2.2, 1.8]
  proton:   [6.0, 6.0, 5.0, 4.5, 4.0, 3.0, 2.5, 2.2]
