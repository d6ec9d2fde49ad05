"""The calorimeter's objects and the geometry that they stand on."""

import math
from enum import IntEnum

import billfish as bf

#: The size of a middle-layer cell in η and in φ.
CELL_ETA, CELL_PHI = 0.025, 2 * math.pi / 256
#: So many strips lie in front of one middle cell along η.
STRIPS_PER_CELL = 8
STRIP_ETA = CELL_ETA / STRIPS_PER_CELL
#: A cluster keeps a square of middle cells and a row of strips, both centred on its seed.
MIDDLE_WINDOW, STRIP_WINDOW = 7, 9 * STRIPS_PER_CELL

#: The regions that are trained apart, and the |η| at which each ends.
REGIONS = {"barrel": 1.37, "transition": 1.52, "endcap": 2.5}
MAX_ETA = REGIONS["endcap"]


class Origin(IntEnum):
    """What truly made a track or a candidate. A track is never NEUTRAL_OVERLAP."""

    PROMPT_ELECTRON = 1
    HEAVY_FLAVOUR_ELECTRON = 2
    CONVERSION = 3
    MUON = 4
    HADRON = 5
    NEUTRAL_OVERLAP = 6


class EMCluster(bf.Cluster):
    """A window of 3 × 7 middle cells about a local maximum, with the cells around it.

    Its position is the centre of the seed cell, at the calorimeter's face.
    """

    __slots__ = ()
    et = bf.Column("Transverse energy, GeV.")
    eta = bf.Column("η of the centre of the seed cell, seen from the origin.")
    phi = bf.Column("Azimuth of the centre of the seed cell.")
    strips = bf.Column("Energy of each first-layer strip by rising η, GeV.", width=STRIP_WINDOW)
    middle = bf.Column(
        "Energy of each middle cell, φ running fastest, GeV.", width=MIDDLE_WINDOW**2
    )
    hadronic_energy = bf.Column("Energy behind it in the first hadronic layer, GeV.")


class CaloTower(bf.Record):
    """All layers of the calorimeter in 0.1 × 0.1 of η and φ."""

    __slots__ = ()
    et = bf.Column("Transverse energy, GeV.")
    eta = bf.Column("η of its centre.")
    phi = bf.Column("Azimuth of its centre.")


#: The ExtraInfo that identification needs on tracks.
TRACK_HITS = {
    "BLayerHits": "Hits in the innermost pixel layer.",
    "PixelHits": "Hits in the pixels.",
    "SiliconHits": "Hits in the pixels and strips. A layer of strips has two sides.",
    "TRTHits": "Hits in the transition-radiation tracker.",
    "TRTHighThresholdHits": "Those of them above the high threshold.",
}
