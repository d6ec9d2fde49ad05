"""Hand-built clusters and tracks for electron identification."""

import math

import numpy as np

import billfish as bf
from billfish.store.types import GEV_PER_TESLA_MM
from billfish_processors.leptons.types import CaloTower, EMCluster

FIELD, RADIUS = 2.0, 1500.0
HITS = {
    "BLayerHits": 1,
    "PixelHits": 3,
    "SiliconHits": 11,
    "TRTHits": 34,
    "TRTHighThresholdHits": 8,
}


def electron_cells():
    """The strips and middle cells of a typical electron of 40 GeV."""
    strips = np.zeros(72)
    strips[29:42] = [0.07, 0.1, 0.15, 0.25, 0.5, 1.9, 3.8, 1.9, 0.5, 0.25, 0.15, 0.1, 0.07]
    profile = np.array([0.004, 0.016, 0.07, 0.82, 0.07, 0.016, 0.004])
    return strips, 30 * np.outer(profile, profile)


def cluster(eta=0.3, phi=1.0, energy=40.0, strips=None, middle=None, hadronic_energy=0.02):
    usual = electron_cells()
    return EMCluster.new(
        energy=energy,
        et=energy / math.cosh(eta),
        eta=eta,
        phi=phi,
        x=RADIUS * math.cos(phi),
        y=RADIUS * math.sin(phi),
        z=RADIUS * math.sinh(eta),
        strips=(usual[0] if strips is None else strips).tolist(),
        middle=(usual[1] if middle is None else middle).ravel().tolist(),
        hadronic_energy=hadronic_energy,
    )


def track(eta=0.3, phi=1.0, pt=36.0, charge=1, hits=HITS):
    """A track from the origin that reaches the calorimeter's face at this η and φ."""
    circle = pt / (GEV_PER_TESLA_MM * FIELD)
    half_turn = math.asin(RADIUS / (2 * circle))
    return bf.Track.new(
        d0=0.0,
        z0=0.0,
        phi=phi + charge * half_turn,
        omega=charge / circle,
        tan_lambda=RADIUS * math.sinh(eta) / (2 * circle * half_turn),
        extra_info=hits,
    )


def moving(kind, pt, eta, phi):
    px, py, pz = pt * math.cos(phi), pt * math.sin(phi), pt * math.sinh(eta)
    return kind.new(px=px, py=py, pz=pz, energy=pt * math.cosh(eta))


def event(clusters=None, tracks=None, towers=((40.0, 0.3, 1.0),), **others):
    return {
        "EMClusters": [cluster()] if clusters is None else clusters,
        "Tracks": [track()] if tracks is None else tracks,
        "CaloTowers": [CaloTower.new(et=et, eta=eta, phi=phi) for et, eta, phi in towers],
        "Muons": [],
    } | others


def run(steering, *events, **keys):
    return bf.testing.run([{"include": steering}], events, magnetic_field=FIELD, **keys).events
