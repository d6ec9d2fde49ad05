"""From the detector's records to clusters, identified tracks and the particles made of them."""

import numpy as np

import billfish as bf
from billfish.io.mdst import content
from billfish_processors.settings import kernel_settings
from billfish_processors.simulation import card, layout
from billfish_processors.simulation.clusters.layout import CLUSTER, SPECIES, Clusters

_PION_COLUMN = list(content.TRACK_KEYS).index("pionID")


class Readout:
    """The part of a detector that a card's `clusters` and `particle_id` describe."""

    def __init__(
        self, clusters: card.Clusters, particle_id: card.ParticleId, detector: layout.Detector
    ) -> None:
        self._settings = kernel_settings(Clusters, clusters)
        self._regions = np.array([clusters.forward, clusters.barrel, clusters.backward])
        self._particle_id = particle_id
        self._detector = detector

    def showers(
        self, truth: np.ndarray, offsets: np.ndarray, tracks: np.ndarray, seeds: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The records of clusters, their offsets, and the tracks' log-likelihoods."""
        from billfish.kernels import kernel_array
        from billfish_processors.simulation.clusters.showers import MOST_AT_ONCE, shower

        track_of = np.full(len(truth), -1)
        track_of[tracks["truth"]] = np.arange(len(tracks))
        # The transport was seeded with the other half of the bits.
        inputs = truth, kernel_array(offsets, np.int64), track_of, (seeds >> 32).astype(np.uint32)
        settings = self._detector.calorimeters, self._settings, self._regions
        ends, responses = np.zeros(len(offsets), np.int64), np.zeros((len(tracks), len(SPECIES)))
        room = len(truth) + 2 * MOST_AT_ONCE
        while not shower(*inputs, *settings, clusters := np.empty(room, CLUSTER), ends, responses):
            room *= 2
        return clusters[: ends[-1]], ends, self._log_likelihoods(truth[tracks["truth"]], responses)

    def _log_likelihoods(self, true: np.ndarray, noise: np.ndarray) -> np.ndarray:
        table = self._particle_id
        momentum = np.sqrt(true["px"] ** 2 + true["py"] ** 2 + true["pz"] ** 2)
        curves = table.electron, table.muon, table.kaon, table.proton
        apart = np.column_stack([np.interp(momentum, table.momenta, curve) for curve in curves])
        response = noise + apart * (np.abs(true["pdg"])[:, None] == SPECIES)
        return np.insert(apart * (response - apart / 2), _PION_COLUMN, 0.0, axis=1)

    def collection(self, records: np.ndarray, offsets: np.ndarray) -> bf.Collection:
        """The clusters, with a photon's errors."""
        energy, photons = records["energy"], self._detector.calorimeters.photons
        columns = {name: records[name] for name in ("energy", "x", "y", "z")}
        variance = photons.stochastic**2 * energy + (photons.constant * energy) ** 2
        columns["energy_error"] = np.sqrt(variance + photons.noise**2).astype(np.float32)
        variance = photons.position**2 + photons.position_stochastic**2 / energy
        columns["position_covariance"] = np.outer(variance.astype(np.float32), [1, 0, 1, 0, 0, 1])
        clusters = bf.Collection(bf.Cluster, offsets, columns)
        timing = records["lateness"] * content.timing_error(energy) + records["delay"]
        info = clusters.extra_info
        info["clusterReg"], info["clusterNHits"] = records["region"], records["hits"]
        info["clusterTiming"], info["clusterE9E25"] = timing.astype(np.float32), records["core"]
        info["minC2TDist"] = np.minimum(records["track_distance"], content.FARTHEST_TRACK)
        content.score_photons(clusters)
        return clusters
