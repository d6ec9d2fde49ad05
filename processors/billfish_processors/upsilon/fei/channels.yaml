# The particles and channels of the hadronic FEI. To change them, copy this file, name the copy as
# `channels` in the training recipe and in FEI, and retrain: see docs/fei.md.
#
# A particle may use those above it. Charge conjugates are implied, and a channel's decayModeID is
# its place in its list. Units are GeV and mm.
version: 1

tracks: {dr: 20, dz: 40}  # the farthest from the beam spot
photon_energy: [0.06, 0.05, 0.08]  # the lowest in the forward, barrel and backward calorimeter

# For each channel, the `pre_best` candidates inside the windows are fitted and classified. Of all
# of a particle's channels together, the `post_best` above `probability` go on.
particles:
  pi+: {pre_best: 20, probability: 0.01, post_best: 10}
  K+: {pre_best: 20, probability: 0.01, post_best: 10}
  p+: {pre_best: 20, probability: 0.01, post_best: 10}
  e+: {pre_best: 10, probability: 0.01, post_best: 5}
  mu+: {pre_best: 10, probability: 0.01, post_best: 5}
  gamma: {pre_best: 40, probability: 0.01, post_best: 20}

  pi0:
    mass_fit: true
    mass: [0.08, 0.18]
    rank_by: dM
    pre_best: 20
    probability: 0.01
    post_best: 10
    channels:
      - pi0 -> gamma gamma

  J/psi:
    mass: [2.6, 3.7]
    rank_by: dM
    pre_best: 20
    probability: 0.001
    post_best: 10
    channels:
      - J/psi -> e+ e-
      - J/psi -> mu+ mu-

  Lambda0:
    displaced: true  # takes tracks at any distance, and is cut after its vertex fit
    mass: [0.9, 1.3]
    rank_by: dM
    pre_best: 20
    probability: 0.01
    post_best: 10
    channels:
      - Lambda0 -> p+ pi-

  K_S0:
    displaced: true
    mass: [0.4, 0.6]
    rank_by: dM
    pre_best: 20
    probability: 0.01
    post_best: 10
    channels:
      - K_S0 -> pi+ pi-
      - K_S0 -> pi0 pi0

  Sigma+:
    mass: [1.0, 1.4]
    rank_by: dM
    pre_best: 20
    probability: 0.01
    post_best: 10
    channels:
      - Sigma+ -> p+ pi0

  D0:
    mass: [1.7, 1.95]
    rank_by: dM
    pre_best: 20
    probability: 0.001
    post_best: 10
    channels:
      - D0 -> K- pi+  # 0
      - D0 -> K- pi+ pi0  # 1
      - D0 -> K- pi+ pi0 pi0  # 2
      - D0 -> K- pi+ pi+ pi-  # 3
      - D0 -> K- pi+ pi+ pi- pi0  # 4
      - D0 -> pi- pi+  # 5
      - D0 -> pi- pi+ pi+ pi-  # 6
      - D0 -> pi- pi+ pi0  # 7
      - D0 -> pi- pi+ pi0 pi0  # 8
      - D0 -> K_S0 pi0  # 9
      - D0 -> K_S0 pi+ pi-  # 10
      - D0 -> K_S0 pi+ pi- pi0  # 11
      - D0 -> K- K+  # 12
      - D0 -> K- K+ pi0  # 13
      - D0 -> K- K+ K_S0  # 14

  D+:
    mass: [1.7, 1.95]
    rank_by: dM
    pre_best: 20
    probability: 0.001
    post_best: 10
    channels:
      - D+ -> K- pi+ pi+  # 0
      - D+ -> K- pi+ pi+ pi0  # 1
      - D+ -> K- K+ pi+  # 2
      - D+ -> K- K+ pi+ pi0  # 3
      - D+ -> pi+ pi0  # 4
      - D+ -> pi+ pi+ pi-  # 5
      - D+ -> pi+ pi+ pi- pi0  # 6
      - D+ -> K_S0 pi+  # 7
      - D+ -> K_S0 pi+ pi0  # 8
      - D+ -> K_S0 pi+ pi+ pi-  # 9
      - D+ -> K+ K_S0 K_S0  # 10

  D_s+:
    mass: [1.68, 2.1]
    rank_by: dM
    pre_best: 20
    probability: 0.001
    post_best: 10
    channels:
      - D_s+ -> K+ K_S0  # 0
      - D_s+ -> K+ pi+ pi-  # 1
      - D_s+ -> K+ K- pi+  # 2
      - D_s+ -> K+ K- pi+ pi0  # 3
      - D_s+ -> K+ K_S0 pi+ pi-  # 4
      - D_s+ -> K- K_S0 pi+ pi+  # 5
      - D_s+ -> K+ K- pi+ pi+ pi-  # 6
      - D_s+ -> pi+ pi+ pi-  # 7
      - D_s+ -> K_S0 pi+  # 8
      - D_s+ -> K_S0 pi+ pi0  # 9

  Lambda_c+:
    mass: [2.2, 2.4]
    rank_by: dM
    pre_best: 20
    probability: 0.001
    post_best: 10
    channels:
      - Lambda_c+ -> p+ K- pi+  # 0
      - Lambda_c+ -> p+ pi- pi+  # 1
      - Lambda_c+ -> p+ K- K+  # 2
      - Lambda_c+ -> p+ K- pi+ pi0  # 3
      - Lambda_c+ -> p+ K- pi+ pi0 pi0  # 4
      - Lambda_c+ -> p+ pi+ pi+ pi- pi-  # 5
      - Lambda_c+ -> p+ K_S0  # 6
      - Lambda_c+ -> p+ K_S0 pi0  # 7
      - Lambda_c+ -> p+ K_S0 pi+ pi-  # 8
      - Lambda_c+ -> Lambda0 pi+  # 9
      - Lambda_c+ -> Lambda0 pi+ pi0  # 10
      - Lambda_c+ -> Lambda0 pi+ pi+ pi-  # 11
      - Lambda_c+ -> Lambda0 pi+ gamma  # 12
      - Lambda_c+ -> Lambda0 pi+ pi0 gamma  # 13
      - Lambda_c+ -> Lambda0 pi+ pi+ pi- gamma  # 14
      - Lambda_c+ -> Sigma+ pi+ pi-  # 15
      - Lambda_c+ -> Sigma+ pi+ pi- pi0  # 16
      - Lambda_c+ -> Sigma+ pi0  # 17

  D*+:
    Q: [0, 0.3]
    rank_by: dQ
    pre_best: 20
    probability: 0.001
    post_best: 10
    channels:
      - D*+ -> D0 pi+
      - D*+ -> D+ pi0
      - D*+ -> D+ gamma

  D*0:
    Q: [0, 0.3]
    rank_by: dQ
    pre_best: 20
    probability: 0.001
    post_best: 10
    channels:
      - D*0 -> D0 pi0
      - D*0 -> D0 gamma

  D_s*+:
    Q: [0, 0.3]
    rank_by: dQ
    pre_best: 20
    probability: 0.001
    post_best: 10
    channels:
      - D_s*+ -> D_s+ gamma
      - D_s*+ -> D_s+ pi0

  B+:
    Mbc: [5.2, .inf]
    deltaE: [-0.5, 0.5]
    rank_by: product
    pre_best: 20
    probability: 0.001
    post_best: 20
    channels:
      - B+ -> anti-D0 pi+  # 0
      - B+ -> anti-D0 pi+ pi0  # 1
      - B+ -> anti-D0 pi+ pi0 pi0  # 2
      - B+ -> anti-D0 pi+ pi+ pi-  # 3
      - B+ -> anti-D0 pi+ pi+ pi- pi0  # 4
      - B+ -> anti-D0 D+  # 5
      - B+ -> anti-D0 D+ K_S0  # 6
      - B+ -> anti-D*0 D+ K_S0  # 7
      - B+ -> anti-D0 D*+ K_S0  # 8
      - B+ -> anti-D*0 D*+ K_S0  # 9
      - B+ -> anti-D0 D0 K+  # 10
      - B+ -> anti-D*0 D0 K+  # 11
      - B+ -> anti-D0 D*0 K+  # 12
      - B+ -> anti-D*0 D*0 K+  # 13
      - B+ -> D_s+ anti-D0  # 14
      - B+ -> anti-D*0 pi+  # 15
      - B+ -> anti-D*0 pi+ pi0  # 16
      - B+ -> anti-D*0 pi+ pi0 pi0  # 17
      - B+ -> anti-D*0 pi+ pi+ pi-  # 18
      - B+ -> anti-D*0 pi+ pi+ pi- pi0  # 19
      - B+ -> D_s*+ anti-D0  # 20
      - B+ -> D_s+ anti-D*0  # 21
      - B+ -> anti-D0 K+  # 22
      - B+ -> D- pi+ pi+  # 23
      - B+ -> D- pi+ pi+ pi0  # 24
      - B+ -> J/psi K+  # 25
      - B+ -> J/psi K+ pi+ pi-  # 26
      - B+ -> J/psi K+ pi0  # 27
      - B+ -> J/psi K_S0 pi+  # 28
      - B+ -> anti-Lambda_c- p+ pi+ pi0  # 29
      - B+ -> anti-Lambda_c- p+ pi+ pi- pi+  # 30
      - B+ -> anti-D0 p+ anti-p- pi+  # 31
      - B+ -> anti-D*0 p+ anti-p- pi+  # 32
      - B+ -> D+ p+ anti-p- pi+ pi-  # 33
      - B+ -> D*+ p+ anti-p- pi+ pi-  # 34
      - B+ -> anti-Lambda_c- p+ pi+  # 35

  B0:
    Mbc: [5.2, .inf]
    deltaE: [-0.5, 0.5]
    rank_by: product
    pre_best: 20
    probability: 0.001
    post_best: 20
    channels:
      - B0 -> D- pi+  # 0
      - B0 -> D- pi+ pi0  # 1
      - B0 -> D- pi+ pi0 pi0  # 2
      - B0 -> D- pi+ pi+ pi-  # 3
      - B0 -> D- pi+ pi+ pi- pi0  # 4
      - B0 -> anti-D0 pi+ pi-  # 5
      - B0 -> D- D0 K+  # 6
      - B0 -> D- D*0 K+  # 7
      - B0 -> D*- D0 K+  # 8
      - B0 -> D*- D*0 K+  # 9
      - B0 -> D- D+ K_S0  # 10
      - B0 -> D*- D+ K_S0  # 11
      - B0 -> D- D*+ K_S0  # 12
      - B0 -> D*- D*+ K_S0  # 13
      - B0 -> D_s+ D-  # 14
      - B0 -> D*- pi+  # 15
      - B0 -> D*- pi+ pi0  # 16
      - B0 -> D*- pi+ pi0 pi0  # 17
      - B0 -> D*- pi+ pi+ pi-  # 18
      - B0 -> D*- pi+ pi+ pi- pi0  # 19
      - B0 -> D_s*+ D-  # 20
      - B0 -> D_s+ D*-  # 21
      - B0 -> D_s*+ D*-  # 22
      - B0 -> J/psi K_S0  # 23
      - B0 -> J/psi K+ pi-  # 24
      - B0 -> J/psi K_S0 pi+ pi-  # 25
      - B0 -> anti-Lambda_c- p+ pi+ pi-  # 26
      - B0 -> anti-D0 p+ anti-p-  # 27
      - B0 -> D- p+ anti-p- pi+  # 28
      - B0 -> D*- p+ anti-p- pi+  # 29
      - B0 -> anti-D0 p+ anti-p- pi+ pi-  # 30
      - B0 -> anti-D*0 p+ anti-p- pi+ pi-  # 31
