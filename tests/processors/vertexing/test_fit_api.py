import subprocess
import sys

import awkward as ak
import numpy as np
import pytest
from support.fit_cases import measured
from support.toy_decays import COVARIANCE, PACKED, spray, toy_batch

from billfish import BillfishError
from billfish_processors.vertexing import fit_vertices, reconstruct_vertices

POINTS = [(1.0, 2.0, 3.0), (-2.0, 0.5, 0.0)]
GROUPS = [
    spray(np.random.default_rng(1), p, p, n, 0.3) for p, n in zip(POINTS, (3, 4), strict=True)
]
(FLAT,), (FLAT_COVARIANCE,) = measured([GROUPS[0] + GROUPS[1]])
SIZES, OFFSETS = [3, 0, 4], [0, 3, 3, 7]
MATRICES = np.tile(COVARIANCE, (7, 1, 1))
RECORDS = toy_batch([GROUPS[0], [], GROUPS[1]])["Tracks"].to_awkward()


def jagged(values):
    return ak.unflatten(values, SIZES)


@pytest.mark.parametrize(
    "given",
    [
        {"tracks": FLAT, "covariance": FLAT_COVARIANCE, "offsets": OFFSETS},
        {"tracks": np.asfortranarray(FLAT, np.float32), "covariance": MATRICES, "offsets": OFFSETS},
        {
            "tracks": FLAT,
            "covariance": np.pad(FLAT_COVARIANCE, [(0, 0), (0, 6)]),
            "offsets": OFFSETS,
        },
        {"tracks": jagged(FLAT), "covariance": jagged(FLAT_COVARIANCE)},
        {"tracks": jagged(FLAT), "covariance": jagged(MATRICES), "masses": jagged(np.ones(7))},
        {"tracks": ak.Array(jagged(FLAT).to_list()), "covariance": jagged(MATRICES).to_list()},
        {"tracks": jagged(FLAT).to_list(), "covariance": ak.Array(jagged(MATRICES).to_list())},
        {"tracks": np.split(FLAT, [3, 3]), "covariance": np.split(MATRICES, [3, 3])},
        {"tracks": RECORDS},
        {"tracks": ak.flatten(RECORDS), "offsets": OFFSETS},
    ],
)
def test_every_layout_gives_the_same_vertices(given):
    fit = fit_vertices(**given)
    assert fit.ok.tolist() == [True, False, True]
    np.testing.assert_allclose(fit.position[fit.ok], POINTS, atol=1e-4)
    assert fit.track_offsets.tolist() == OFFSETS
    assert fit.track_vertex.tolist() == [0, 0, 0, 2, 2, 2, 2]


def test_reference_points_are_honoured():
    shifts = np.random.default_rng(2).normal(0, 20, (3, 3))
    moved = [
        (point - shift, *rest) for (point, *rest), shift in zip(GROUPS[0], shifts, strict=True)
    ]
    (tracks,), (covariance,) = measured([moved])
    fit = fit_vertices(tracks, covariance, reference_points=shifts)
    np.testing.assert_allclose(fit.position, POINTS[:1], atol=1e-4)
    fit = fit_vertices(FLAT[:3], covariance, reference_points=(1, 1, 1))
    np.testing.assert_allclose(fit.position, [(2, 3, 4)], atol=1e-4)


@pytest.mark.parametrize("function", [fit_vertices, reconstruct_vertices])
@pytest.mark.parametrize(
    "tracks", [[], [[], []], np.empty((0, 5)), np.empty((0, 4, 5)), RECORDS[:0], RECORDS[1:2]]
)
def test_no_tracks_give_no_good_vertex(function, tracks):
    fit = function(tracks, None if isinstance(tracks, ak.Array) else tracks, magnetic_field=2)
    assert not fit.ok.any()
    assert np.isnan(fit.mass).all()


def test_a_missing_value_makes_its_track_unusable():
    tracks = FLAT[3:].tolist()
    tracks[1][0] = None
    fit = fit_vertices(ak.Array(tracks), MATRICES[3:], fitter="linear")
    assert fit.weights.tolist() == [1, 0, 1, 1]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"tracks": FLAT.T}, r"tracks: needs rows of 5 .* \(5, 7\)"),
        ({"tracks": FLAT[0]}, "tracks: needs rows of 5"),
        ({"tracks": "tracks.root"}, "tracks: is not numbers"),
        ({"tracks": RECORDS[["d0", "phi"]]}, "no omega, z0, tan_lambda"),
        ({"tracks": jagged(FLAT)}, "covariance: is not grouped"),
        ({"covariance": None}, "covariance: is needed"),
        ({"covariance": PACKED}, "there are 7 tracks"),
        ({"covariance": FLAT}, "needs 15 or 21 numbers"),
        ({"covariance": np.triu(MATRICES)}, "track 0 is not symmetric"),
        ({"offsets": [0, 3]}, "rise from 0 to 7"),
        ({"offsets": [0, 5, 3, 7]}, "rise from 0 to 7"),
        ({"reference_points": np.zeros((7, 2))}, "reference_points: has shape"),
        ({"magnetic_field": np.nan}, "magnetic_field: holds a NaN"),
        ({"masses": [0.1, 0.2]}, "masses: has shape"),
        ({"masses": -1}, "masses: must be"),
        ({"fitter": "tuckey"}, "Did you mean 'tukey'"),
        ({"chi2cut": 3}, "Did you mean 'chi2_cut'"),
        ({"trim": 0.9}, "trim: .* less than or equal to 0.5"),
        ({"beam_spot": (0, 0, 0)}, "beam_spot: is a mapping"),
        ({"beam_spot": {"size": (0, 1, 1)}}, "beam_spot: size"),
        ({"beam_spot": {"position": (0, 0, 0), "covariance": -np.eye(3)}}, "positive definite"),
        ({"starts": np.zeros((2, 3))}, "starts: has shape"),
        ({"fitter": "multi_vertex"}, "starts: multi_vertex needs them"),
        ({"fitter": "multi_vertex", "starts": np.zeros((2, 1, 3))}, "each of the 1 groups"),
    ],
)
def test_mistakes_are_named(change, message):
    with pytest.raises(BillfishError, match=message):
        fit_vertices(**{"tracks": FLAT, "covariance": FLAT_COVARIANCE} | change)


def test_processor_classes_import_without_numba():
    code = "import sys, billfish_processors.vertexing.adaptive; sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
