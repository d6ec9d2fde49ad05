"""Tables of jets whose rates are known in closed form."""

import numpy as np

from billfish.io.formats import open_writer

JETS = 10_000


def even_jets():
    """Evenly spread BTags: from 0.5 to 1 for b, 0.25 to 0.75 for c, and 0 to 0.625 for light.

    Light jets weigh 3 and others 1.
    """
    place = np.tile((np.arange(JETS) + 0.5) / JETS, 3)
    flavour = np.repeat([5.0, 4.0, 1.0], JETS)
    start, width = np.repeat([0.5, 0.25, 0.0], JETS), np.repeat([0.5, 0.5, 0.625], JETS)
    return {
        "TrueJetFlavour": flavour,
        "weight": np.where(flavour == 1, 3.0, 1.0),
        "BTag": start + width * place,
    }


def write_jets(path, columns, payloads=()):
    writer = open_writer(
        path, format="tables", tables={}, aliases={}, keep=(), overwrite=False, inputs=()
    )
    writer.add_rows("jets", columns)
    writer.close({"payloads": list(payloads)})
    return path
