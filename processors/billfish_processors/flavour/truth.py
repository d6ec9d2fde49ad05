"""TrueJetFlavour."""

import numpy as np

import billfish as bf
from billfish.store.jagged import counts_from_offsets, pick_lists


class TrueJetFlavour(bf.Processor):
    """Label each jet by the heavy hadrons that point at it. Events without truth get no label.

    Each b or c hadron that no other one produced goes to its nearest jet. Bottom beats charm, and
    within a flavour the smaller angle wins.
    """

    jets: bf.Reads = bf.reads(
        "Jets",
        bf.Particle,
        "The jets to label.",
        sets={
            "TrueJetFlavour": "5 for b, 4 for c, 1 for light.",
            "TruePDGCode": "The hadron that gave the label, often an excited one; 0 for light.",
            "TrueHadronCharge": "Its electric charge; 0 for light.",
            "TruePartonCharge": "+1 for a heavy quark, -1 for an antiquark; 0 for onia and light.",
        },
    )
    mc_particles: bf.Reads = bf.reads("MCParticles", bf.MCParticle, "The truth.", optional=True)
    max_angle: float = bf.parameter(np.pi, "Largest angle from hadron to jet, rad.", gt=0, le=np.pi)

    def process_batch(self, batch: bf.Batch) -> None:
        if self.mc_particles not in batch or not len(batch[self.mc_particles]):
            return
        jets, truth = batch[self.jets], batch[self.mc_particles]
        hadrons = first_heavy_hadrons(truth)
        hadrons, jet, cosine = nearest_jets(truth, hadrons, jets)
        close = cosine >= np.cos(self.max_angle)
        hadrons, jet, cosine = hadrons[close], jet[close], cosine[close]
        best = first_of_each(jet, -heavy_quark(truth["pdg"][hadrons]), -cosine)
        pdg = np.zeros(len(jets), np.int64)
        pdg[jet[best]] = truth["pdg"][hadrons[best]]
        labelled = truth.counts[jets.event_index].nonzero()[0]
        for key, values in (
            ("TrueJetFlavour", np.maximum(heavy_quark(pdg), 1)),
            ("TruePDGCode", pdg),
            ("TrueHadronCharge", hadron_charge(pdg)),
            ("TruePartonCharge", quark_sign(pdg)),
        ):
            jets.extra_info.set(key, values[labelled], labelled)


def heavy_quark(pdg: np.ndarray) -> np.ndarray:
    """5 or 4 for a hadron whose heaviest quark is b or c, and 0 for anything else."""
    return _QUARKS.take(_digits(pdg))


def quark_sign(pdg: np.ndarray) -> np.ndarray:
    """+1 for a hadron that holds a heavy quark, -1 for an antiquark, 0 for both or neither."""
    return _SIGNS.take(_digits(pdg)) * np.sign(pdg)


def hadron_charge(pdg: np.ndarray) -> np.ndarray:
    """From the quark digits, since old files store no charge for particles that decay at once."""
    return _CHARGES.take(_digits(pdg)) * np.sign(pdg)


def _digits(pdg: np.ndarray) -> np.ndarray:
    """The three digits of a code that name its quarks; 0 for nuclei, which have ten digits."""
    code = abs(pdg)
    return code // 10 % 1000 * (code < 1_000_000_000)


def _tables() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The heavy quark, its sign and the charge, for the `_digits` of each positive code."""
    first, second, third = digits = np.indices((10, 10, 10)).reshape(3, -1)
    meson = first == 0
    quark = np.where(meson, second, first)
    # Diquarks have 0 in the tens.
    quark *= (third > 0) & (quark >= 4) & (quark <= 5)
    # A positive meson code holds a c quark, but a b antiquark.
    sign = np.where(meson & (quark == 5), -1, 1) * (quark > 0) * ~(meson & (third == quark))
    thirds = np.array([0, -1, 2, -1, 2, -1, 2, 0, 0, 0])[digits]
    # A meson with a positive code is never negative, whichever of its quarks is the antiquark.
    charge = np.where(thirds[0] == 0, abs(thirds[1] - thirds[2]), thirds.sum(axis=0)) // 3
    return quark, sign, charge


_QUARKS, _SIGNS, _CHARGES = _tables()


def first_heavy_hadrons(truth: bf.Collection) -> np.ndarray:
    """The rows of b and c hadrons without such a parent. The B mesons of an Υ(4S) count."""
    rows = (abs(truth["pdg"]) > 400).nonzero()[0]
    rows = rows[heavy_quark(truth["pdg"][rows]) > 0]
    parents = truth.link("parents").take(rows)
    child, parent = parents.sources, _digits(parents.target["pdg"][parents.rows])
    opens_flavour = (_SIGNS[parent] == 0) & (quark_sign(truth["pdg"][rows[child]]) != 0)
    is_first = np.ones(len(rows), bool)
    is_first[child[(_QUARKS[parent] > 0) & ~opens_flavour]] = False
    return rows[is_first]


def with_each_jet(
    truth: bf.Collection, rows: np.ndarray, jets: bf.Collection
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """All pairs of one of these true particles and a jet of its event: both rows and momenta."""
    # Not `event_index`, which would be made for the whole record.
    offsets, jet = pick_lists(jets.offsets, truth.offsets.searchsorted(rows, "right") - 1)
    true = rows.repeat(counts_from_offsets(offsets))
    momenta = np.stack([truth[axis][true] for axis in ("px", "py", "pz")], 1, dtype=np.float64)
    return true, jet, momenta, jets.stack("px", "py", "pz").take(jet, axis=0)


def nearest_jets(
    truth: bf.Collection, hadrons: np.ndarray, jets: bf.Collection
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The hadrons whose event has a jet, the nearest for each, and the cosine of their angle."""
    hadron, jet, a, b = with_each_jet(truth, hadrons, jets)
    with np.errstate(invalid="ignore"):
        cosine = (a * b).sum(axis=1) / np.sqrt((a * a).sum(axis=1) * (b * b).sum(axis=1))
    best = first_of_each(hadron, -cosine)
    return hadron[best], jet[best], np.maximum(cosine[best], -1.0)


def first_of_each(group: np.ndarray, *keys: np.ndarray) -> np.ndarray:
    """The index of each group's member that sorts first by the keys."""
    order = np.lexsort((*keys[::-1], group))
    is_first = np.ones(len(order), bool)
    is_first[1:] = group[order[1:]] != group[order[:-1]]
    return order[is_first]
