"""Codes and masses (GeV) of the particles that the detector makes or tells apart."""

from billfish_processors.maths import masses

ELECTRON, MUON, MUON_NEUTRINO, PHOTON = 11, 13, 14, 22
NEUTRAL_PION, PION, KAON, NEUTRON, PROTON = 111, 211, 321, 2112, 2212
NEUTRINOS = (12, 14, 16)

ELECTRON_MASS = masses.ELECTRON
MUON_MASS = 0.105658
NEUTRAL_PION_MASS = 0.134977
PION_MASS = masses.PION
PROTON_MASS = masses.PROTON
NEUTRON_MASS = 0.939565

#: cτ, mm.
PION_DECAY_LENGTH = 7804.5
KAON_DECAY_LENGTH = 3711.0
