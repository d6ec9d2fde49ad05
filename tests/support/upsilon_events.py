"""Generated Υ(4S) events for tests, and a plain walk through their decay trees."""

import numpy as np

import billfish as bf
from billfish_processors.simulation.upsilon.generator import UpsilonGenerator

FOUR = ("px", "py", "pz", "energy")
OFF_RESONANCE = """
electrons: {energy: 6.964, spread: 0.005, angle: 0.0415}
positrons: {energy: 3.979, spread: 0.002, angle: -0.0415}
spot: {position: [-0.5, 0.17, 2], size: [0.015, 0.001, 0.35]}
"""
#: What analyses reconstruct or see, as opposed to the resonances between them.
_ENDS = {22, 111, 211, 321, 130, 310, 2212, 2112, 411, 421, 431, 413, 423, 433, 443, 4122}
_ENDS |= {*range(11, 17), 3122, 3222, 3112, 3312, 3322}


def collide(count, *after, steering=None, **parameters):
    """A batch from the generator and the processors `after` it."""
    keys = {"globaltags": ["belle2"]} | (steering or {})
    return bf.testing.run([UpsilonGenerator(**parameters), *after], [{}] * count, **keys).batch


def with_beams(text, folder):
    """Steering keys that give a job these beams."""
    path = folder / "beams.yaml"
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return {"conditions": {"testing_payloads": {"beam-parameters": str(path)}}}


class Trees:
    def __init__(self, truth):
        self.truth, self.pdg = truth, truth["pdg"].tolist()
        link = truth.link("daughters")
        self._rows, self._offsets = link.rows.tolist(), link.offsets.tolist()
        #: The two mesons of each event.
        self.mesons = np.flatnonzero(np.isin(np.abs(truth["pdg"]), (511, 521))).reshape(-1, 2)

    def daughters(self, row):
        return self._rows[self._offsets[row] : self._offsets[row + 1]]

    def ends(self, row):
        """The rows that it ends in once resonances have decayed."""
        return [
            end
            for each in self.daughters(row)
            for end in ([each] if abs(self.pdg[each]) in _ENDS else self.ends(each))
        ]

    def mode(self, row):
        """Their sorted codes, conjugated if the particle's own code is negative."""
        sign = 1 if self.pdg[row] > 0 else -1
        codes = (self.pdg[end] for end in self.ends(row))
        return tuple(sorted(c if c in (22, 111, 130, 310, 443) else sign * c for c in codes))


def mass_of(four):
    return np.sqrt(four[..., 3] ** 2 - np.sum(four[..., :3] ** 2, axis=-1))
