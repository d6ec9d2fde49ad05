"""TagContext."""

import numpy as np

import billfish as bf
from billfish.variables import Expression
from billfish_processors.analysis.candidates.family import final_state
from billfish_processors.analysis.rest_of_event import rest_of
from billfish_processors.upsilon.mode_selector.names import CONTEXT, CONTEXT_PREFIX

_OF_TAGS = {
    "cosTheta": "abs(useCMSFrame(cosTheta))",
    "daughterP": "daughter(0, useCMSFrame(p))",
    "preCutRank": "extraInfo(preCut_rank)",
    "thrustOm": "extraInfo(thrustOm)",
}
_OF_TRACKS = {
    "p": "useCMSFrame(p)",
    "dr": "dr",
    "dz": "dz",
    "z": "tracks[0].(z0 + reference_point[2])",
    "z_error": "z0Err",
    "kaon": "kaonID",
    "lepton": "max(electronID, muonID)",
}
#: In mm: the largest dr and dz of a track that counts, and the largest dr of one for the vertex.
_PROMPT_DR, _PROMPT_DZ, _VERTEX_DR = 20.0, 40.0, 1.0
#: Added to each track's error on z, in mm, for the flight of charm.
_Z_SPREAD = 0.04
_LARGEST_CHI2 = 16.0
#: A D*'s pion is slower than this in the CMS, in GeV.
_SLOW = 0.2
_KAON_ID, _LEPTON_ID = 0.5, 0.8


class TagContext(bf.Processor):
    """Describe each B candidate against the rest of its event, for ModeSelector.

    Beside a true tag lies one whole B, with its own vertex and the opposite flavour.
    """

    candidates: bf.Reads = bf.reads(
        "B:tag",
        bf.Particle,
        "The FEI's candidates, after ContinuumSuppression.",
        sets={CONTEXT_PREFIX + name: each.meaning for name, each in CONTEXT.items()},
    )
    particles: bf.Reads = bf.reads("Particles", bf.Particle, "The event's tracks and photons.")

    def expressions(self) -> list[tuple[str, str, str | None]]:
        return [
            *(("candidates", text, self.candidates) for text in _OF_TAGS.values()),
            *(("particles", text, self.particles) for text in _OF_TRACKS.values()),
        ]

    def begin(self) -> None:
        self._of_tags, self._of_tracks = (
            {name: Expression(text) for name, text in each.items()}
            for each in (_OF_TAGS, _OF_TRACKS)
        )

    def process_batch(self, batch: bf.Batch) -> None:
        tags, particles = batch[self.candidates], batch[self.particles]
        if not len(tags):
            return
        if "vertex" not in tags.type.fields:
            raise bf.BillfishError(
                f"{self.name}: {self.candidates!r} must be the FEI's candidates."
            )
        values = {name: each.evaluate(batch, tags) for name, each in self._of_tags.items()}
        wanted = (tags.counts > 0)[particles.event_index] & (particles["charge"] != 0)
        tracks = particles.select(wanted)
        own = final_state(tags, tracks)
        values["nPhotons"] = np.bincount(own.candidates, own.pdg == 22, len(tags))
        values["nTracks"] = np.diff(own.offsets) - values["nPhotons"]
        rest = _Rest(tags, tracks, self._of_tracks, batch)
        for name, column in (values | rest.flavour_values() | rest.vertex_values()).items():
            tags.extra_info[CONTEXT_PREFIX + name] = column


class _Rest:
    """A row for each pair of a tag and a track that it does not use."""

    def __init__(
        self,
        tags: bf.Collection,
        tracks: bf.Collection,
        wanted: dict[str, Expression],
        batch: bf.Batch,
    ) -> None:
        link = rest_of(tags, tracks)
        self._tags, self._tag = tags, link.sources
        self._of = {name: each.evaluate(batch, tracks)[link.rows] for name, each in wanted.items()}
        #: Positive if it has the sign of the tag's PDG code.
        self._charge = tracks["charge"][link.rows] * np.sign(tags["pdg"])[self._tag]

    def flavour_values(self) -> dict[str, np.ndarray]:
        of, charge = self._of, self._charge
        prompt = (of["dr"] < _PROMPT_DR) & (abs(of["dz"]) < _PROMPT_DZ)
        values = {
            "roeTracks": self._sum(1, prompt),
            "roeFarTracks": self._sum(1, ~prompt),
            "roeCharge": self._sum(charge, prompt) + abs(self._tags["charge"]),
            "roeKaonCharge": self._sum(charge * of["kaon"], prompt & (of["kaon"] > _KAON_ID)),
            "roeMomentumCharge": self._sum(charge * of["p"], prompt),
            "roeMomentum2": self._sum(of["p"] ** 2, prompt),
        }
        for side, chosen in (("Like", prompt & (charge > 0)), ("Unlike", prompt & (charge < 0))):
            values[f"roeHardest{side}"] = self._largest(of["p"], chosen)
            values[f"roeLepton{side}"] = self._largest(
                of["p"], chosen & (of["lepton"] > _LEPTON_ID)
            )
            values[f"roeSlow{side}"] = self._sum(1, chosen & (of["p"] < _SLOW))
        return values

    def vertex_values(self) -> dict[str, np.ndarray]:
        z, weight = self._of["z"], 1 / (self._of["z_error"] ** 2 + _Z_SPREAD**2)
        near = (self._of["dr"] < _VERTEX_DR) & np.isfinite(z * weight)
        count, total = self._sum(1, near), self._sum(weight, near)
        tag_z, tag_variance = self._tags["vertex"][:, 2], self._tags["vertex_covariance"][:, 5]
        with np.errstate(invalid="ignore", divide="ignore"):
            mean = self._sum(weight * z, near) / total
            chi2 = np.minimum(weight * (z - mean[self._tag]) ** 2, _LARGEST_CHI2)
            at_tag = np.exp(-0.5 * weight * (z - tag_z[self._tag]) ** 2)
            return {
                "roeDzSignificance": abs(mean - tag_z) / np.sqrt(1 / total + tag_variance),
                "roeChi2": self._sum(chi2, near) / np.maximum(count - 1, 1),
                "roeShareAtTag": self._sum(at_tag, near) / count,
            }

    def _sum(self, values: np.ndarray | int, chosen: np.ndarray) -> np.ndarray:
        return np.bincount(self._tag, np.where(chosen, values, 0), len(self._tags))

    def _largest(self, values: np.ndarray, chosen: np.ndarray) -> np.ndarray:
        found = np.zeros(len(self._tags))
        np.fmax.at(found, self._tag[chosen], values[chosen])
        return found
