"""Variables that compare a particle with the colliding beams."""

import numpy as np

import billfish as bf
from billfish.variables.frames import (
    FOUR_MOMENTUM,
    as_seen_with,
    in_frames,
    in_laboratory,
    to_rest_frame,
)
from billfish.variables.functions import add_functions, in_frame
from billfish.variables.installed import install
from billfish.variables.nodes import Node
from billfish.variables.scope import Scope
from billfish_processors.analysis.variables.four_vectors import (
    beam_constrained_mass,
    beam_energy,
    beams,
    cms_momenta,
    cos_between,
    daughter_momenta,
    mass,
    mass_squared,
    momenta,
    nominal_masses,
    objects_of,
    on_laboratory,
    size,
    to_cms,
)

_B_MESONS = (511, 521, 531)


def _use_cms_frame(scope: Scope, x: Node) -> np.ndarray:
    frames = beams(scope)
    return in_frame(scope, x, lambda particles: in_frames(in_laboratory(particles), frames))


def _scaled_momentum(scope: Scope) -> np.ndarray:
    highest = np.sqrt(beam_energy(scope) ** 2 - objects_of(scope)["mass"] ** 2)
    return size(cms_momenta(scope)) / highest


def _cos_theta_by(scope: Scope) -> np.ndarray:
    """Between the B and its visible part Y, were only a massless particle missing."""
    particles, visible, energy = objects_of(scope), cms_momenta(scope), beam_energy(scope)
    b_mass = np.where(np.isin(abs(particles["pdg"]), _B_MESONS), nominal_masses(particles), np.nan)
    product = 2 * energy * visible[:, 3] - b_mass**2 - mass_squared(visible)
    return product / (2 * np.sqrt(energy**2 - b_mass**2) * size(visible))


def _decay_angle(scope: Scope, i: int) -> np.ndarray:
    """In the rest frame, between a daughter and the direction of flight through the CMS."""
    laboratory = on_laboratory(scope)
    frame = momenta(laboratory)
    daughter = to_rest_frame(daughter_momenta(laboratory, i), frame)
    return np.arccos(-cos_between(daughter, to_rest_frame(beams(scope), frame)))


def _recoil(scope: Scope) -> np.ndarray:
    return as_seen_with(objects_of(scope), beams(scope)) - momenta(scope)


def _missing_on_signal_side(scope: Scope) -> np.ndarray:
    """In the CMS, for a pair of tag and signal. The beams give the energy of each B."""
    laboratory = on_laboratory(scope)
    tag, signal = (to_cms(scope, daughter_momenta(laboratory, i)) for i in (0, 1))
    tag[objects_of(scope).link("daughters").counts != 2] = np.nan
    return np.column_stack([-tag[:, :3], beam_energy(scope)]) - signal


def _q2_on_signal_side(scope: Scope) -> np.ndarray:
    """The squared mass of what is missing together with the signal's own charged leptons."""
    signal = in_laboratory(objects_of(scope)).link("daughters").nth(1)
    link = signal.target.link("daughters")
    is_lepton = np.isin(abs(link.target["pdg"]), (11, 13, 15))
    columns = [(link.target[name] * is_lepton)[link.rows] for name in FOUR_MOMENTUM]
    # One row more, which a particle without a signal side picks.
    sums = [np.bincount(link.sources, column, len(link) + 1) for column in columns]
    leptons = to_cms(scope, np.column_stack(sums)[signal.rows])
    return mass_squared(_missing_on_signal_side(scope) + leptons)


install(Ecms=lambda scope: mass(beams(scope)))
install(
    bf.Particle,
    bf.MCParticle,
    Mbc=lambda scope: beam_constrained_mass(scope, cms_momenta(scope)),
    deltaE=lambda scope: cms_momenta(scope)[:, 3] - beam_energy(scope),
    xp=_scaled_momentum,
    cosThetaBetweenParticleAndNominalB=_cos_theta_by,
    pxRecoil=lambda scope: _recoil(scope)[:, 0],
    pyRecoil=lambda scope: _recoil(scope)[:, 1],
    pzRecoil=lambda scope: _recoil(scope)[:, 2],
    eRecoil=lambda scope: _recoil(scope)[:, 3],
    pRecoil=lambda scope: size(_recoil(scope)),
    mRecoil=lambda scope: mass(_recoil(scope)),
    m2Recoil=lambda scope: mass_squared(_recoil(scope)),
    m2RecoilSignalSide=lambda scope: mass_squared(_missing_on_signal_side(scope)),
    q2RecoilSignalSide=_q2_on_signal_side,
)
add_functions(
    "objects",
    useCMSFrame=_use_cms_frame,
    useLabFrame=lambda scope, x: in_frame(scope, x, in_laboratory),
    decayAngle=_decay_angle,
)
