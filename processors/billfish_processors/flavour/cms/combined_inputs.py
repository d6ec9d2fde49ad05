"""The inputs of the combined secondary vertex tag, in its three categories."""

import numpy as np

import billfish as bf
from billfish_processors.flavour.cms import geometry
from billfish_processors.flavour.cms.tracks import JetTracks
from billfish_processors.flavour.cms.vertices import JetVertices

Features = dict[str, np.ndarray | bf.Jagged]

RECO_VERTEX, PSEUDO_VERTEX, NO_VERTEX = range(3)
#: Two tracks beyond this signed rφ significance make a pseudo-vertex.
_DISPLACED = 2.0
#: The tracks of a charm decay seldom weigh more, GeV.
_CHARM_MASS = 1.5
#: Keeps the rapidity of a track with an absurd momentum finite.
_FASTEST = 1 - 1e-12


def combined_inputs(
    axes: np.ndarray, every: JetTracks, selected: JetTracks, vertices: JetVertices, rows: np.ndarray
) -> Features:
    """A vertex input is NaN, or an empty list, in the categories that lack it.

    `every` has all the jets' tracks, and `rows` the row that each of `vertices.tracks` has there.
    """
    best = vertices.best()
    has_vertex = np.zeros(len(axes), bool)
    has_vertex[vertices.jet[best]] = True
    displaced = selected.significance_rphi > _DISPLACED
    has_pseudo = ~has_vertex & (selected.total(displaced) >= 2)
    of_vertex = rows[np.isin(vertices.tracks.sources, best)]
    of_pseudo = selected.row[displaced & has_pseudo[selected.jet]]
    members = every.where(np.isin(every.row, np.concatenate([of_vertex, of_pseudo])))

    four_momenta = geometry.as_pions(members.momentum)
    total = members.total(four_momenta)
    mass, direction = geometry.masses(total), total[:, :3].copy()
    direction[has_vertex] = vertices.flight[best]
    missing = geometry.across(total[:, :3], direction)[has_vertex]
    mass[has_vertex] = np.hypot(vertices.mass[best], missing) + missing
    flight = np.full(len(axes), np.nan)
    flight[has_vertex] = vertices.significance_rphi[best]
    charged_energy = every.total(geometry.as_pions(every.momentum)[:, 3])
    of_either = {
        "VertexMass": mass,
        "VertexTracks": np.diff(members.offsets),
        "VertexEnergyShare": total[:, 3] / np.maximum(charged_energy, 1e-30),
        "VertexDeltaR": geometry.delta_r(direction, axes),
    }
    forwards = geometry.along(members.momentum, axes[members.jet]) / four_momenta[:, 3]
    return {
        "VertexCategory": np.select(
            [has_vertex, has_pseudo], [RECO_VERTEX, PSEUDO_VERTEX], NO_VERTEX
        ).astype(np.float64),
        "JetPt": geometry.transverse(axes),
        "JetAbsEta": abs(geometry.eta(axes)),
        "TrackSignificance": bf.Jagged(selected.offsets, selected.significance),
        "CharmSignificance": _charm_significance(selected),
        **{name: np.where(has_vertex | has_pseudo, v, np.nan) for name, v in of_either.items()},
        "TrackRapidity": bf.Jagged(members.offsets, np.arctanh(forwards.clip(-_FASTEST, _FASTEST))),
        "FlightSignificance": flight,
    }


def _charm_significance(tracks: JetTracks) -> np.ndarray:
    """That of the track which lifts the mass of those before it above charm's; else -1."""
    result, rank = np.full(tracks.n_jets, -1.0), tracks.rank
    four_momenta, total = geometry.as_pions(tracks.momentum), np.zeros((tracks.n_jets, 4))
    # Rank by rank, since a running sum through the batch would round by the batch size.
    current = np.flatnonzero(rank == 0)
    while len(current):
        jet = tracks.jet[current]
        total[jet] += four_momenta[current]
        heavy = geometry.masses(total[jet]) > _CHARM_MASS
        result[jet[heavy]] = tracks.significance[current[heavy]]
        current = current[~heavy & (current + 1 < tracks.offsets[jet + 1])] + 1
    return result
