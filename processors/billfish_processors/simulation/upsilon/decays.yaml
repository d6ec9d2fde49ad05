# Changes to Pythia's decay table: the fraction of each channel, which is added if it is new.
# Values are the Particle Data Group's (2026) unless marked. "rest" is what resonant channels leave
# of the measured total, and "unmeasured" keeps about the rate of Pythia's own inclusive decays.
B+:
  anti-D*0 e+ nu_e: 5.53e-2
  anti-D*0 mu+ nu_mu: 5.53e-2
  anti-D0 pi+: 4.61e-3
  anti-D0 K+: 3.64e-4
  anti-D0 rho+: 9.72e-3
  anti-D0 a_1+: 4.5e-3
  anti-D0 omega pi+: 4.1e-3
  anti-D0 pi+ pi0 pi0: 2.5e-3  # unmeasured
  anti-D0 pi+ pi+ pi-: 1.25e-3  # rest
  anti-D0 pi+ pi+ pi- pi0: 9.0e-3  # unmeasured
  anti-D*0 pi+: 5.17e-3
  anti-D*0 a_1+: 1.88e-2
  anti-D*0 omega pi+: 4.5e-3
  anti-D*0 pi+ pi+ pi- pi0: 1.39e-2  # rest
  D- pi+ pi+: 1.6e-4  # rest
  anti-D0 D+: 3.84e-4
  anti-D0 D_s+: 9.3e-3
  anti-D0 D_s*+: 7.62e-3
  anti-D*0 D_s+: 7.04e-3
  anti-D*0 D_s*+: 1.71e-2
  anti-D0 D+ K0: 1.55e-3
  anti-D*0 D+ K0: 2.06e-3
  anti-D0 D*+ K0: 3.81e-3
  anti-D*0 D*+ K0: 9.17e-3
  anti-D0 D0 K+: 1.2e-3  # rest
  anti-D*0 D0 K+: 2.26e-3
  anti-D0 D*0 K+: 6.32e-3
  anti-D*0 D*0 K+: 1.12e-2
  J/psi K+ pi+ pi-: 1.0e-5  # rest
  anti-Lambda_c- p+ pi+: 2.23e-4
  anti-Lambda_c- p+ pi+ pi0: 1.81e-3
  anti-Lambda_c- p+ pi+ pi+ pi-: 2.25e-3
  anti-D0 p+ anti-p- pi+: 3.72e-4
  anti-D*0 p+ anti-p- pi+: 3.73e-4
  # The two measured fractions, with the charges that the FEI lists.
  D+ p+ anti-p- pi+ pi-: 1.66e-4
  D*+ p+ anti-p- pi+ pi-: 1.86e-4

B0:
  D*- e+ nu_e: 4.9e-2
  D*- mu+ nu_mu: 4.9e-2
  D- pi+: 2.51e-3
  D- a_1+: 6.0e-3
  D- omega pi+: 2.8e-3
  D- pi+ pi+ pi- pi0: 1.25e-2  # unmeasured
  anti-D0 pi+ pi-: 1.1e-4  # rest
  D*- pi+: 2.66e-3
  D*- a_1+: 1.3e-2
  D*- omega pi+: 2.46e-3
  D*- pi+ pi0: 8.0e-3  # rest
  D*- pi+ pi+ pi-: 5.0e-5  # rest
  D*- pi+ pi+ pi- pi0: 1.53e-2  # rest
  D- D_s+: 8.14e-3
  D- D_s*+: 7.38e-3
  D*- D_s+: 8.17e-3
  D*- D_s*+: 1.77e-2
  D- D0 K+: 1.07e-3
  D- D*0 K+: 3.46e-3
  D*- D0 K+: 2.47e-3
  D*- D*0 K+: 1.06e-2
  D- D+ K0: 5.5e-4  # rest
  D*- D*+ K0: 8.11e-3
  J/psi K0 pi+ pi-: 1.0e-5  # rest
  anti-Lambda_c- p+ pi+ pi-: 1.0e-3
  anti-D0 p+ anti-p-: 1.04e-4
  D- p+ anti-p- pi+: 3.32e-4
  D*- p+ anti-p- pi+: 4.68e-4
  anti-D0 p+ anti-p- pi+ pi-: 2.99e-4
  anti-D*0 p+ anti-p- pi+ pi-: 1.91e-4

# Estimates. Pythia gives K* K 29%, though it lies above the a1's mass.
a_1+:
  rho0 pi+: 0.48
  rho+ pi0: 0.48
  K*+ anti-K0: 0.015
  anti-K*0 K+: 0.015
