"""The pile-up event of the Acts project's vertexing tests, in billfish's conventions."""

import numpy as np

FIELD = 2.0


def acts_event(folder):
    """The keyword arguments of `reconstruct_vertices`, and the reference vertices' table."""
    rows, spot, reference = (
        np.loadtxt(folder / f"vertexing_event_mu20_{name}.csv", delimiter=",", skiprows=1)
        for name in ("tracks", "beamspot", "vertices_AMVF")
    )
    d0, z0, phi, theta, q_over_p = rows[:, :5].T
    covariance = np.zeros((len(rows), 6, 6))
    covariance[:, *np.triu_indices(6)] = rows[:, 6:]
    covariance += np.triu(covariance, 1).transpose(0, 2, 1)
    # q/p is in 1/MeV.
    scale = 0.299792458 * FIELD / np.sin(theta)
    omega, t = scale * q_over_p, 1 / np.tan(theta)
    jacobian = np.zeros((len(rows), 5, 6))
    jacobian[:, [0, 1, 3], [0, 2, 1]] = 1
    jacobian[:, 2, 3], jacobian[:, 2, 4], jacobian[:, 4, 3] = -omega * t, scale, -(1 + t * t)
    arguments = {
        "tracks": np.column_stack([d0, phi, omega, z0, t]),
        "covariance": jacobian @ covariance @ jacobian.transpose(0, 2, 1),
        "reference_points": spot[:3],
        "magnetic_field": FIELD,
        "beam_spot": {"position": spot[:3], "covariance": np.diag(spot[3:])},
    }
    errors = np.sqrt(reference[:, [3, 7, 11]])
    return arguments, {"position": reference[:, :3], "error": errors, "tracks": reference[:, 12]}
