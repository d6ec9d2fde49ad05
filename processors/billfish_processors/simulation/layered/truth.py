"""The truth that electron identification is judged against, from the detector's records."""

import numpy as np

import billfish as bf
from billfish.store.jagged import keep_items
from billfish_processors.leptons.types import MAX_ETA, Origin
from billfish_processors.simulation.event_record import HARD_PROCESS, STABLE
from billfish_processors.simulation.particle_data import ELECTRON, MUON, NEUTRINOS

_MOMENTUM = ("px", "py", "pz", "energy")
#: The jets that fake rates are counted per: their radius, and their lowest pT in GeV.
_JET_RADIUS, _JET_PT = 0.4, 10.0
_TAU, _Z, _W = 15, 23, 24


def origins(truth: np.ndarray) -> np.ndarray:
    """The `Origin` that each true particle's track would have."""
    code, parent = abs(truth["pdg"]), truth["parent"]
    mother = np.where(parent >= 0, code[parent], 0)
    is_electron = code == ELECTRON
    # One that radiates has its earlier self for a parent.
    from_boson = np.isin(mother, (ELECTRON, _Z, _W)) & (truth["status"][parent] == HARD_PROCESS)
    quark = np.maximum(mother // 100 % 10, mother // 1000 % 10)
    return np.select(
        [
            is_electron & from_boson,
            is_electron & ((quark >= 4) | (mother == _TAU)),
            is_electron,
            code == MUON,
        ],
        [Origin.PROMPT_ELECTRON, Origin.HEAVY_FLAVOUR_ELECTRON, Origin.CONVERSION, Origin.MUON],
        Origin.HADRON,
    )


def prompt_electrons(truth: np.ndarray, offsets: np.ndarray, origin: np.ndarray) -> bf.Collection:
    keep = (origin == Origin.PROMPT_ELECTRON) & (truth["status"] == STABLE)
    columns = {name: truth[name][keep] for name in (*_MOMENTUM, "pdg", "charge", "mass")}
    return bf.Collection(bf.MCParticle, keep_items(offsets, keep), columns)


def count_jets(truth: np.ndarray, offsets: np.ndarray, origin: np.ndarray) -> np.ndarray:
    """Each event's anti-kT jets of stable particles but neutrinos, muons and prompt electrons."""
    from billfish_processors.jets.anti_kt import anti_kt_jets

    keep = (truth["status"] == STABLE) & ~np.isin(abs(truth["pdg"]), (MUON, *NEUTRINOS))
    keep &= origin != Origin.PROMPT_ELECTRON
    momenta = np.column_stack([truth[name][keep] for name in _MOMENTUM])
    _, jet_offsets = anti_kt_jets(momenta, keep_items(offsets, keep), _JET_RADIUS, _JET_PT, MAX_ETA)
    return np.diff(jet_offsets)
