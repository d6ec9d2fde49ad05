"""Labels, calibration weights and the truth values of training mode."""

import numpy as np

from billfish_processors.upsilon.mode_selector import names
from billfish_processors.upsilon.mode_selector.slots import Slots, at

#: A candidate this close to its generated B in momentum, in GeV, counts as that B's tag.
LARGEST_DELTA_P = 0.15
#: These B0 modes are the same for both flavours.
_FLAVOURLESS_MODES = (23, 25)

#: Belle II's factors from simulation to data at sigProb > 0.001: by decayModeID, and for the rest.
_FACTORS = {
    names.BPLUS_PDG: (
        {0: 1.139, 1: 0.905, 3: 1.385, 4: 1.277, 15: 1.088, 16: 1.254, 18: 1.249, 19: 1.524}
        | {23: 1.204, 24: 1.491, 30: 0.282},
        0.896,
    ),
    names.B0_PDG: (
        {0: 1.185, 1: 1.158, 3: 1.403, 4: 1.281, 5: 1.177, 15: 1.125, 16: 1.315, 18: 1.324}
        | {19: 1.881, 26: 0.384},
        1.123,
    ),
}

_OF_SECTORS = {
    "{}_gen_decay_mode_id": "The generated mode of the B behind its likeliest candidate, or -1.",
    "{}_gen_fei_calib_weight": "That mode's calibration factor.",
    "best_{}_sigprob_iid": "The input_id of its likeliest candidate, or -1.",
    "{}_tag_is_gen": "Whether that candidate is truth-compatible.",
    "best_{}_iid": "The input_id of its truth-compatible candidate of least DeltaP, or -1.",
    "best_{}_dp": "That DeltaP, or infinity.",
}
TRAINING_VALUES = {
    "is_cont": "Whether it is a continuum event.",
    "gen_pdg": "The mostcommonBTagPDG of the likeliest candidate, or -1.",
    "bp_is_best": "Whether the likeliest candidate is a B+.",
    "best_sigprob": "Its sigProb.",
    "fei_calib_weight": "The event's calibration factor.",
} | {key.format(sector): text for sector in ("bp", "b0") for key, text in _OF_SECTORS.items()}


def category_labels(slots: Slots) -> np.ndarray:
    """By the B behind the likeliest candidate; -1 for a BB event where that is unknown."""
    best = slots.likeliest()
    generated = abs(slots.values["mostcommonBTagPDG"][best])
    return np.select(
        [_continuum(slots), generated == names.BPLUS_PDG, generated == names.B0_PDG],
        [names.CONTINUUM, names.BPLUS, names.B0],
        -1,
    )


def main_labels(slots: Slots, charged: np.ndarray) -> np.ndarray:
    """The main network's class, within the sector that `charged` predicts for each event."""
    predicted, values = slots.charged == charged[slots.event], slots.values
    signal, index = predicted & (values["isSignal"] == 1), values["mostcommonBTagIndex"]
    last = slots.first_by(-slots.input_id, among=signal)
    closest = slots.first_by(
        values["mostcommonBTagDeltaP"], -values["sigProb"], -slots.input_id, among=signal
    )
    of_other_b = signal & (index != at(index, last)[slots.event])
    both_found = np.bincount(slots.event[of_other_b], minlength=len(slots)) > 0
    near = slots.first_by(values["mostcommonBTagDeltaP"], among=predicted & _close(slots))
    row = np.select([both_found, last >= 0], [closest, last], near)
    category = category_labels(slots)
    other_type = category == np.where(charged, names.B0, names.BPLUS)
    return np.select(
        [row >= 0, category == names.CONTINUUM, other_type],
        [slots.input_id[row], names.NO_B, names.CROSSFEED],
        names.BAD_TAG,
    )


def reconstructed_weights(slots: Slots) -> np.ndarray:
    """The factor of the likeliest candidate's mode if it is its B's tag, 1 for continuum."""
    best = slots.likeliest()
    factor = _factors(slots.values["PDG"][best], slots.values["decayModeID"][best])
    return np.select([_continuum(slots), _close(slots)[best]], [1.0, factor], np.nan)


def training_weights(slots: Slots) -> np.ndarray:
    """Those, or else the factor of the generated mode."""
    found = reconstructed_weights(slots)
    return np.where(np.isnan(found), _generated_factors(slots)[slots.likeliest()], found)


def training_values(slots: Slots) -> dict[str, np.ndarray]:
    """The values of TRAINING_VALUES for each event."""
    values, best, compatible = slots.values, slots.likeliest(), _compatible(slots)
    found = {
        "is_cont": _continuum(slots),
        "gen_pdg": np.nan_to_num(values["mostcommonBTagPDG"][best], nan=-1),
        "bp_is_best": slots.charged[best],
        "best_sigprob": values["sigProb"][best],
        "fei_calib_weight": training_weights(slots),
    }
    delta_p = values["mostcommonBTagDeltaP"]
    for sector, own in (("bp", slots.charged), ("b0", ~slots.charged)):
        best, closest = slots.likeliest(own), slots.first_by(delta_p, among=own & compatible)
        columns = (
            at(np.nan_to_num(values[names.GENERATED_MODE], nan=-1), best, -1),
            at(_generated_factors(slots), best, 1),
            at(slots.input_id, best, -1),
            at(compatible, best, 0),
            at(slots.input_id, closest, -1),
            at(delta_p, closest, np.inf),
        )
        found |= {key.format(sector): each for key, each in zip(_OF_SECTORS, columns, strict=True)}
    return found


def _continuum(slots: Slots) -> np.ndarray:
    return slots.values["isContinuumEvent"][slots.offsets[:-1]] == 1


def _compatible(slots: Slots) -> np.ndarray:
    pdg, generated = slots.values["PDG"], slots.values["mostcommonBTagPDG"]
    flavourless = ~slots.charged & np.isin(slots.values["decayModeID"], _FLAVOURLESS_MODES)
    return (pdg == generated) | (flavourless & (pdg == -generated))


def _close(slots: Slots) -> np.ndarray:
    return _compatible(slots) & (slots.values["mostcommonBTagDeltaP"] < LARGEST_DELTA_P)


def _generated_factors(slots: Slots) -> np.ndarray:
    return _factors(slots.values["mostcommonBTagPDG"], slots.values[names.GENERATED_MODE])


def _factors(pdg: np.ndarray, mode: np.ndarray) -> np.ndarray:
    """1 where the code is no B meson's."""
    found = np.ones(len(pdg))
    for code, (listed, rest) in _FACTORS.items():
        of_mode = np.select([mode == each for each in listed], list(listed.values()), rest)
        found = np.where(abs(pdg) == code, of_mode, found)
    return found
