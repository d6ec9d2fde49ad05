"""Fits of the collision point, which must shed the tracks of long-lived particles."""

import numpy as np

from billfish.kernels import kernel
from billfish_processors.maths.statistics import sort_by_falling
from billfish_processors.tracks.helix import closest_point
from billfish_processors.tracks.packing import TrackGroups
from billfish_processors.vertexing.fit import FitStatus
from billfish_processors.vertexing.fitters.groups import fit_groups
from billfish_processors.vertexing.fitters.options import BeamSpot, FitterParameters
from billfish_processors.vertexing.fitters.outcome import Fitted, nothing_fitted
from billfish_processors.vertexing.fitters.scheme import beam_priors, point_at, scheme_of

#: The seed is on the beam line, which may be far from the collision.
_CAUCHY_STEPS = 5
#: Above this momentum in GeV, most tracks of a b or c event come from the heavy hadrons. Unless
#: they are weighed down at first, those precise tracks draw the fit to a B decay.
_SOFT_MOMENTUM = 2.0
_NO_BEAM_SPOT = BeamSpot(size=(1.0, 1.0, 1.0))


def fit_primaries(
    tracks: TrackGroups, fitter: str, options: FitterParameters, beam_spot: BeamSpot | None
) -> Fitted:
    """One vertex an event. Where there is no fit, it is the beam spot and has no tracks."""
    events = len(tracks.offsets) - 1
    if fitter == "none":
        fitted = nothing_fitted(events, len(tracks.helices))
        fitted.status[:] = FitStatus.TOO_FEW_TRACKS
    else:
        scheme = scheme_of(fitter, options)
        scheme = scheme._replace(cauchy_steps=_CAUCHY_STEPS, soft_momentum=_SOFT_MOMENTUM)
        if fitter == "adaptive":
            # One warm step eases the change from Cauchy weights.
            scheme = scheme._replace(temperature=2.0, cooling=0.0)
        priors, starts = beam_priors(beam_spot, events), np.zeros((events, 3))
        _seed(tracks.helices, tracks.offsets, priors, starts)
        fitted = fit_groups(tracks.helices, tracks.offsets, starts, priors, scheme)
    fallback = beam_spot or _NO_BEAM_SPOT
    x, y, z = np.square(fallback.size)
    unfitted = (*fallback.position, 0.0, 0.0, 1.0, 0.0, (x, 0.0, y, 0.0, 0.0, z))
    fitted.vertices[fitted.status != FitStatus.OK] = unfitted
    return fitted


@kernel
def _seed(helices: np.ndarray, offsets: np.ndarray, priors: np.ndarray, starts: np.ndarray) -> None:
    """The point of the beam line at the median z of each event's tracks."""
    order, z = np.arange(len(helices)), np.empty(len(helices))
    for event in range(len(starts)):
        beam, own = point_at(priors, event), order[offsets[event] : offsets[event + 1]]
        for track in own:
            z[track] = closest_point(helices[track], beam)[0][2]
        sort_by_falling(own, len(own), z)
        starts[event, 0], starts[event, 1] = beam[0], beam[1]
        starts[event, 2] = z[own[len(own) // 2]] if len(own) else beam[2]
