"""How far tracks from the collision point miss it."""

import numpy as np

import billfish as bf
from billfish_processors.simulation.blocks import TRUE_IP

TABLE = "residuals"
#: A particle born this close to the collision counts as from it, mm.
_PROMPT = 1e-4


class ImpactResiduals(bf.Processor):
    """Fill a table with the true momentum and the misses in d0 and z0 of each prompt track."""

    fills_output = True

    tracks: bf.Reads = bf.reads("SelectedTracks", bf.Track, "The tracks to judge.")
    truth_links: bf.Reads = bf.reads("TruthLinks", bf.Relation, "From particles to true ones.")

    def process_batch(self, batch: bf.Batch) -> None:
        links, tracks = batch[self.truth_links], batch[self.tracks]
        source, target = links.link("source"), links.link("target")
        first, truth = source.target.link("tracks").nth(0), target.target
        rows = np.append(tracks.rows_of(first.target), -1)[first.rows[source.rows]]
        collision = np.column_stack([batch.extra_info[key] for key in TRUE_IP])[links.event_index]
        flight = np.linalg.norm(truth["vertex"][target.rows] - collision, axis=1)
        prompt = (rows >= 0) & (target.rows >= 0) & (flight < _PROMPT)

        d0, phi, z0, slope = tracks.stack("d0", "phi", "z0", "tan_lambda")[rows[prompt]].T
        x, y, z = collision[prompt].T
        columns = {name: truth[name][target.rows[prompt]] for name in ("p", "cos_theta")}
        columns["d0"] = d0 + x * np.sin(phi) - y * np.cos(phi)
        columns["z0"] = z0 + slope * (x * np.cos(phi) + y * np.sin(phi)) - z
        self.output.add_rows(TABLE, columns)
