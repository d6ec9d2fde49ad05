"""The variables of a jet's particles under their names in LCFIPlus and FCCAnalyses."""

import numpy as np

import billfish as bf
from billfish.store.types import GEV_PER_TESLA_MM

#: What a particle without a track has for every variable of tracks.
NO_TRACK = -9.0
#: Elements of a track's covariance, by their place in its lower triangle.
_COVARIANCES = (
    *("dxydxy", "dphidxy", "dphidphi", "dxyc", "phic", "dptdpt", "dxydz", "phidz", "cdz", "dzdz"),
    *("dxyctgtheta", "phictgtheta", "cctgtheta", "dlambdadz", "detadeta"),
)
_IMPACTS = tuple(
    f"btag{name}{end}" for name in ("Sip2d", "Sip3d", "JetDist") for end in ("Val", "Sig")
)
_KINEMATICS = ("px", "py", "pz", "e", "p", "theta", "phi", "efrac", "erel", "erel_log")
_IDENTITIES = ("charge", "type", "isMu", "isEl", "isGamma", "isChargedHad", "isNeutralHad")
NAMES = (*_KINEMATICS, "thetarel", "phirel", *_IDENTITIES, *_COVARIANCES, *_IMPACTS, "dxy", "dz")

Columns = dict[str, np.ndarray]


def describe(
    particles: bf.Collection, rows: np.ndarray, jets: np.ndarray, origins: np.ndarray, field: float
) -> Columns:
    """NAMES for these rows. For each, `jets` has its jet's four-momentum and `origins` its IP."""
    momenta = particles.stack("px", "py", "pz")[rows]
    columns = {name: particles[name][rows] for name in ("px", "py", "pz", "p", "theta", "phi")}
    energy, charge, code = (particles[name][rows] for name in ("energy", "charge", "pdg"))
    first = particles.link("tracks").nth(0)
    tracked = np.flatnonzero((first.rows[rows] >= 0) & (charge != 0))
    with np.errstate(all="ignore"):
        share = energy / jets[:, 3]
        columns |= {"e": energy, "efrac": share, "erel": share, "erel_log": np.log10(share)}
        columns |= _about_axis(momenta, jets) | _identities(charge, code)
        columns |= {
            n: np.full(len(rows), NO_TRACK) for n in (*_COVARIANCES, *_IMPACTS, "dxy", "dz")
        }
        if len(tracked):
            helices = first.target.stack("d0", "phi", "z0")[first.rows[rows[tracked]]]
            covariance = first.target["covariance"][first.rows[rows[tracked]]]
            d0, phi, z0 = helices.T
            closest = np.column_stack([-d0 * np.sin(phi), d0 * np.cos(phi), z0])
            own = dict(zip(_COVARIANCES, covariance.T, strict=True))
            own |= _impacts(closest, own, momenta[tracked], jets[tracked, :3])
            own |= _from_ip(closest - origins[tracked], momenta[tracked], charge[tracked] * field)
            for name, values in own.items():
                columns[name][tracked] = values
    return columns


def _about_axis(momenta: np.ndarray, jets: np.ndarray) -> Columns:
    """Angles in the frame whose z is the jet's axis and whose y is across it and the beam."""
    axis = _unit(jets[:, :3])
    sideways = _unit(np.cross([0.0, 0.0, 1.0], axis))
    x, y, z = (_dot(momenta, each) for each in (np.cross(sideways, axis), sideways, axis))
    return {"thetarel": np.arctan2(np.hypot(x, y), z), "phirel": np.arctan2(y, x)}


def _identities(charge: np.ndarray, code: np.ndarray) -> Columns:
    muon, electron, photon = (np.abs(code) == each for each in (13, 11, 22))
    hadron = ~(muon | electron | photon)
    flags = (muon, electron, photon, hadron & (charge != 0), hadron & (charge == 0))
    return dict(zip(_IDENTITIES, (charge, code, *flags), strict=True))


def _impacts(
    closest: np.ndarray, variances: Columns, momenta: np.ndarray, jets: np.ndarray
) -> Columns:
    """From the origin, and not the IP. They are signed along the jet."""
    flat = closest * [1, 1, 0]
    flat_error = np.sqrt(variances["dxydxy"])
    error = np.sqrt(variances["dxydxy"] + variances["dzdz"])
    pairs = [
        (np.copysign(np.linalg.norm(flat, axis=1), _dot(flat, jets)), flat_error),
        (np.copysign(np.linalg.norm(closest, axis=1), _dot(closest, jets)), error),
        (_dot(closest, _unit(np.cross(momenta, jets))), error),
    ]
    values = [each for value, spread in pairs for each in (value, value / spread)]
    return dict(zip(_IMPACTS, values, strict=True))


def _from_ip(points: np.ndarray, momenta: np.ndarray, charge_field: np.ndarray) -> Columns:
    """The impact parameters of helices through these points."""
    # The networks were trained with the curvature per metre applied to lengths in mm.
    bend = -1000 * GEV_PER_TESLA_MM * charge_field
    (x, y, z), (px, py, pz) = points.T, momenta.T
    pt, square, moment = np.hypot(px, py), x**2 + y**2, x * py - y * px
    across = bend * square - 2 * moment
    dxy = across / (pt + np.sqrt(pt**2 + bend * across))
    half = bend / (2 * pt)
    sine = half * np.sqrt(np.maximum(square - dxy**2, 0) / (1 + 2 * half * dxy))
    arc = np.arcsin(np.clip(sine, -1, 1)) / half
    return {"dxy": dxy, "dz": z - np.where(x * px + y * py > 0, arc, -arc) * pz / pt}


def _dot(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    return (one * other).sum(axis=1)


def _unit(vectors: np.ndarray) -> np.ndarray:
    return np.nan_to_num(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))
