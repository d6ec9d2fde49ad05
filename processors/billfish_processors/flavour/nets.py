"""The nine nets of the flavour tag, and the jets that each of them scores."""

from collections.abc import Iterator, Mapping

import numpy as np
import pydantic

import billfish as bf
from billfish.conditions.run import Payload
from billfish.errors import suggestion
from billfish.mva.weightfile import Weightfile
from billfish_processors.flavour.input_names import TAG_INPUTS
from billfish_processors.flavour.parameters import JointProbability
from billfish_processors.vertexing.decay_chain.names import CHAIN_INPUTS

#: The version of what the inputs mean. Raise it when a definition changes.
CONTRACT = 1
#: Columns of the jet that a net may use beside TAG_INPUTS.
JET_COLUMNS = ("energy", "cos_theta")
#: Each tag's nets by the start of their names, and the true flavours of its signal and background.
TAGS = {"BTag": ("b", 5, (4, 1)), "CTag": ("c", 4, (5, 1)), "BCTag": ("bc", 4, (5,))}
_TAILS = ("resolution_rphi", "resolution_z")


def nets_and_jets(num_vertices: np.ndarray) -> Iterator[tuple[str, str, np.ndarray]]:
    """For each net: its tag, its name and the rows of its jets."""
    for category in (1, 2, 3):
        rows = (np.minimum(num_vertices, 3) == category).nonzero()[0]
        for tag, (prefix, _, _) in TAGS.items():
            yield tag, f"{prefix}_net-{category}vtx", rows


_NET_NAMES = [name for _, name, _ in nets_and_jets(np.empty(0))]


def load_nets(payload: Payload) -> Weightfile:
    """The payload's nets, after checking that all nine are there and can be fed."""
    nets, known = Weightfile.load(payload, (CONTRACT,)), [*TAG_INPUTS, *CHAIN_INPUTS, *JET_COLUMNS]
    for name in _NET_NAMES:
        if len(nets[name].outputs) != 1:
            raise bf.BillfishError(f"The {payload}: the net {name} must have exactly one output.")
        for feature in nets[name].features:
            if feature not in known:
                raise bf.BillfishError(
                    f"The {payload}: the net {name} takes {feature!r}, which is no input of the "
                    f"flavour tag. {suggestion(feature, known)}"
                )
    return nets


def with_own_tails(given: JointProbability, nets: Weightfile) -> JointProbability:
    """Imported nets bring the tails of their training, unless the steering sets this group."""
    if given.model_fields_set:
        return given
    own = {name: nets.tables[name].tolist() for name in nets.tables.keys() & _TAILS}
    try:
        return JointProbability(**own)
    except pydantic.ValidationError as error:
        first = error.errors()[0]
        raise bf.BillfishError(f"{nets.tables.where}: {first['loc'][0]}: {first['msg']}.") from None


def apply_nets(nets: Weightfile, jets: bf.Collection) -> dict[str, np.ndarray]:
    """BTag, CTag and BCTag of jets that carry TAG_INPUTS."""
    used = {"NumVertices"}.union(*(nets[name].features for name in _NET_NAMES))
    inputs = {n: jets[n] if n in JET_COLUMNS else jets.extra_info.masked(n)[0] for n in used}
    return scores_of(nets, inputs)


def scores_of(nets: Weightfile, inputs: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    """The same from a table of the inputs."""
    tags = {tag: np.empty(len(inputs["NumVertices"])) for tag in TAGS}
    for tag, name, rows in nets_and_jets(inputs["NumVertices"]):
        if not len(rows):
            continue
        net = nets[name]
        for feature in net.features:
            if feature in CHAIN_INPUTS and np.isnan(inputs[feature][rows]).any():
                raise bf.BillfishError(
                    f"The net {name} takes {feature}, which these jets lack. Find their vertices "
                    "with DecayChainFinder, or set `weights` to the nets of the finder in use."
                )
        tags[tag][rows] = net.evaluate({feature: inputs[feature][rows] for feature in net.features})
    return tags
