"""Particle masses in GeV, from the PDG's 2024 Review of Particle Physics."""

ELECTRON = 0.000510999
PION = 0.13957039
KAON_SHORT = 0.497611
PROTON = 0.938272
LAMBDA = 1.115683
