"""ParticleNetTag."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

import billfish as bf
from billfish.declarations import Port
from billfish.errors import suggestion
from billfish.store.jagged import offsets_from_counts
from billfish_processors.flavour.particle_net.features import NAMES, describe

if TYPE_CHECKING:
    from billfish.conditions.run import Run

_NEUTRAL, _PREFIX = "neu_", "pfcand_"


class ParticleNetTag(bf.Processor):
    """Apply an imported network over particles, such as ParticleNet or ParT, to each jet.

    The particles are the jet's daughters, by falling energy. If the network has variables that
    begin with neu_, those are of the neutral particles and all others of the charged ones.
    """

    weights: str = bf.payload(..., "The payload that `billfish conditions import-weights` made.")
    jets: bf.Reads = bf.reads("Jets", bf.Particle, "The jets to tag.")
    primary_vertex: bf.Reads = bf.reads("PrimaryVertex", bf.Vertex, "The collision point.")
    outputs: dict[str, str] | list[str] = bf.parameter(
        ..., "The outputs to set, or a mapping from ExtraInfo keys to outputs.", min_length=1
    )
    variables: dict[str, str] = bf.parameter(
        {},
        "Expressions of a particle, for variables that are not built in or are defined otherwise.",
    )

    @property
    def _keys(self) -> dict[str, str]:
        given = self.outputs
        return given if isinstance(given, dict) else {output: output for output in given}

    def ports(self) -> list[tuple[str, str, Port]]:
        sets = {key: f"The output {name} of {self.weights}." for key, name in self._keys.items()}
        return [
            (parameter, name, replace(port, sets=sets) if parameter == "jets" else port)
            for parameter, name, port in super().ports()
        ]

    def begin_run(self, run: "Run") -> None:
        from billfish.mva.particle_net import ParticleNet
        from billfish.mva.weightfile import Weightfile

        self._net = net = ParticleNet(Weightfile.load(run.payload(self.weights)))
        for part, wanted in (("outputs", self._keys.values()), ("features", self.variables)):
            for name in set(wanted) - set(known := getattr(net, part)):
                raise bf.BillfishError(
                    f"{self.name}: {name!r} is not among the {part} of {self.weights}. "
                    f"{suggestion(name, known)}"
                )
        if unknown := [
            n for n in net.features if n not in self.variables and _bare(n) not in NAMES
        ]:
            raise bf.BillfishError(
                f"{self.name}: {self.weights} takes {', '.join(unknown)}, which billfish does not "
                "know. Give an expression of a particle for each under variables."
            )

    def process_batch(self, batch: bf.Batch) -> None:
        if len(jets := batch[self.jets]):
            scores = self._net.evaluate(self._lists(batch, jets))
            for key, output in self._keys.items():
                jets.extra_info[key] = scores[:, self._net.outputs.index(output)]

    def _lists(self, batch: bf.Batch, jets: bf.Collection) -> dict[str, Any]:
        from billfish.mva.variables import values_of
        from billfish_processors.vertexing.table import primary_vertices

        daughters = jets.link("daughters")
        particles, known = daughters.target, np.flatnonzero(daughters.rows >= 0)
        rows, jet = daughters.rows[known], daughters.sources[known]
        order = np.lexsort((-particles["energy"][rows], jet))
        rows, jet = rows[order], jet[order]
        primaries = primary_vertices(batch, self.primary_vertex, jets.event_index)[jet]
        origins = np.column_stack([primaries[axis] for axis in "xyz"])
        momenta = jets.stack("px", "py", "pz", "energy")[jet]
        built_in = describe(particles, rows, momenta, origins, batch.file.magnetic_field)
        is_split = any(name.startswith(_NEUTRAL) for name in self._net.features)
        neutral, lists = is_split & (built_in["charge"] == 0), {}
        for name in self._net.features:
            text = self.variables.get(name)
            values = values_of(text, batch, particles).take(rows) if text else built_in[_bare(name)]
            own = neutral == name.startswith(_NEUTRAL)
            offsets = offsets_from_counts(np.bincount(jet[own], minlength=len(jets)))
            lists[name] = bf.Jagged(offsets, np.asarray(values)[own])
        return lists


def _bare(name: str) -> str:
    return name.removeprefix(_NEUTRAL).removeprefix(_PREFIX)
