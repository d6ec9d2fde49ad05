"""What each kind of LCIO block holds, in file order, as programs for the `walk` kernel.

A field's format is a width and a letter: i and u for 32-bit integers, q for 64-bit ones, f and d
for floats. Pointers and their tags are u. A field named as a column of our type becomes it.
"""

from dataclasses import dataclass, field, replace

import numpy as np

from billfish.io.lcio import hits, walk
from billfish.store import types
from billfish.store.record import Record

SUBSET_BIT = 18
#: Follows the name of a subset's type in an event header.
SUBSET_SUFFIX = "_References"
#: Means something else for each type: hits are stored, weights are stored, the size is fixed.
TYPE_BIT = 31


def version(major: int, minor: int) -> int:
    return (major << 16) + minor


@dataclass(frozen=True)
class Format:
    """Where a field lies in one item of a step, and how it is stored."""

    step: int
    offset: int
    letter: str
    width: int
    #: The words of one item, with all its fields.
    stride: int = 0

    @property
    def words(self) -> int:
        return self.width * (2 if self.letter in "dq" else 1)


@dataclass(frozen=True)
class Step:
    kind: int
    formats: dict[str, str]
    body: tuple["Step", ...] = ()
    #: For a SIZED list, where its length is after the anchor; for a loop, its count if absent.
    argument: int = 0
    first_version: int = 0
    end_version: int = 2**31
    flag_bits: dict[int, bool] = field(default_factory=dict)
    needs_anchor_bit: bool = False

    def since(self, major: int, minor: int) -> "Step":
        return replace(self, first_version=version(major, minor))

    def before(self, major: int, minor: int) -> "Step":
        return replace(self, end_version=version(major, minor))

    def if_flag(self, bit: int, is_set: bool = True) -> "Step":
        return replace(self, flag_bits=self.flag_bits | {bit: is_set})

    def if_anchor_bit(self) -> "Step":
        """Present only if the top bit of the last anchor's first word is set."""
        return replace(self, needs_anchor_bit=True)


def fixed(**formats: str) -> Step:
    return Step(walk.FIXED, formats)


def anchor(**formats: str) -> Step:
    return Step(walk.ANCHOR, formats)


def listed(**formats: str) -> Step:
    return Step(walk.LIST, formats)


def text(name: str) -> Step:
    return Step(walk.TEXT, {name: "s"})


def loop(name: str, *body: Step, if_absent: int = 0) -> Step:
    return Step(walk.LOOP, {name: "i"}, body, if_absent)


def _merged(steps: tuple[Step, ...]) -> list[Step]:
    """Neighbouring fixed fields that are always there take one step."""
    merged: list[Step] = []
    for step in steps:
        if merged and all(each == fixed(**each.formats) for each in (merged[-1], step)):
            step = fixed(**merged.pop().formats, **step.formats)
        merged.append(step)
    return merged


class Layout:
    """Steps flattened into a `program`. With `whole`, they cover a block to its end."""

    def __init__(self, *steps: Step, whole: bool = True) -> None:
        self.steps = steps
        self.whole = whole
        self.formats: dict[str, Format] = {}
        self._rows: list[dict[str, int]] = []
        for step in _merged(steps):
            self._add(step)
        names = walk.STEP.names or ()
        self.program = np.array([tuple(r.get(n, 0) for n in names) for r in self._rows], walk.STEP)

    def _add(self, step: Step) -> None:
        index, words = len(self._rows), 0
        for name, code in step.formats.items():
            self.formats[name] = Format(index, words, code[-1], int(code[:-1] or 1))
            words += self.formats[name].words
        self.formats |= {name: replace(self.formats[name], stride=words) for name in step.formats}
        row = {
            "kind": step.kind,
            "width": words,
            "argument": step.argument,
            "since": step.first_version,
            "before": step.end_version,
            "flag_mask": sum(1 << bit for bit in step.flag_bits),
            "flag_value": sum(is_set << bit for bit, is_set in step.flag_bits.items()),
            "needs_anchor_bit": step.needs_anchor_bit,
        }
        self._rows.append(row)
        if step.kind == walk.LOOP:
            for inner in _merged(step.body):
                self._add(inner)
            # A loop and its end each have the other's index.
            row |= {"width": step.argument, "argument": len(self._rows)}
            self._rows.append({"kind": walk.END, "argument": index})


PARAMETER_SECTIONS = ("int", "float", "double", "text")
_PARAMETERS = (
    loop("int_section", text("int_key"), listed(int_values="i")).since(1, 2),
    loop("float_section", text("float_key"), listed(float_values="f")).since(1, 2),
    loop("double_section", text("double_key"), listed(double_values="d")).since(2, 17),
    loop("text_section", text("text_key"), loop("text_values", text("text_value"))).since(1, 2),
)
_COLLECTION_START = (Step(walk.FLAGS, {"flags": "u"}), *_PARAMETERS)

RUN_HEADER = Layout(
    fixed(run="i"),
    text("detector"),
    text("description"),
    loop("subdetectors", text("subdetector")),
    *_PARAMETERS,
)
EVENT_HEADER = Layout(
    fixed(run="i", event="i", time_stamp="q"),
    text("detector"),
    loop("collections", text("name"), text("type")),
    *_PARAMETERS,
)
COLLECTION_PARAMETERS = Layout(*_COLLECTION_START, whole=False)


def _collection(*element: Step, before_count: tuple[Step, ...] = ()) -> Layout:
    return Layout(
        *_COLLECTION_START,
        *before_count,
        listed(members="u").if_flag(SUBSET_BIT),
        loop("objects", *element).if_flag(SUBSET_BIT, False),
    )


_PARTICLE_ID = (
    fixed(id_likelihood="f", id_type_code="i", id_pdg="i", id_algorithm="i"),
    listed(id_parameters="f"),
)
_MC_PARTICLE = _collection(
    fixed(tag="u"),
    listed(parents="u"),
    fixed(pdg="i", generator_status="i"),
    anchor(simulator_status="u", vertex="3d"),
    fixed(time="f").since(1, 3),
    fixed(px="f", py="f", pz="f", mass="f", charge="f"),
    fixed(endpoint="3d").if_anchor_bit(),
    fixed(endpoint_momentum="3f").if_anchor_bit().since(2, 7),
    fixed(spin="3f", colour_flow="2i").since(1, 52),
)
_PARTICLE = _collection(
    fixed(pdg="i", px="f", py="f", pz="f", energy="f", covariance="10f"),
    fixed(mass="f", charge="f", reference_point="3f"),
    loop("particle_ids", *_PARTICLE_ID, fixed(id_tag="u")),
    fixed(particle_id_used="u", pid_goodness="f"),
    listed(daughters="u"),
    listed(tracks="u"),
    listed(clusters="u"),
    fixed(start_vertex="u").since(1, 8),
    fixed(tag="u"),
)
_TRACK = _collection(
    fixed(type_code="i"),
    loop(
        "states",
        fixed(state_location="i").since(2, 0),
        fixed(state_d0="f", state_phi="f", state_omega="f", state_z0="f", state_tan_lambda="f"),
        fixed(state_covariance="15f", state_reference_point="3f"),
        if_absent=1,
    ).since(2, 0),
    fixed(chi2="f", ndf="i", dedx="f", dedx_error="f"),
    fixed(holes="i").since(2, 22),
    fixed(innermost_radius="f"),
    listed(subdetector_hits="i"),
    listed(subdetector_holes="i").since(2, 22),
    listed(segments="u"),
    listed(hits="u").if_flag(TYPE_BIT),
    fixed(tag="u"),
)
_CLUSTER = _collection(
    fixed(type_code="i", energy="f"),
    fixed(energy_error="f").since(1, 52),
    fixed(x="f", y="f", z="f", position_covariance="6f"),
    fixed(axis_theta="f", axis_phi="f", axis_covariance="3f"),
    fixed(old_shape_and_ids="9f").before(1, 3),
    listed(shape="f").since(1, 3),
    loop("particle_ids", *_PARTICLE_ID).since(1, 3),
    listed(clusters="u"),
    listed(hits="u", hit_shares="f").if_flag(TYPE_BIT),
    listed(subdetector_energies="f"),
    fixed(tag="u"),
)
_VERTEX = _collection(
    fixed(is_primary="i", algorithm="i", chi2="f", probability="f"),
    fixed(x="f", y="f", z="f", covariance="6f"),
    listed(parameters="f"),
    fixed(particle="u", tag="u"),
)
_RELATION = _collection(fixed(source="u", target="u"), fixed(weight="f").if_flag(TYPE_BIT))
_VECTOR_TAG = fixed(tag="u").since(1, 3)
_GENERIC_OBJECT = _collection(
    anchor(own_sizes="3i").if_flag(TYPE_BIT, False),
    Step(walk.SIZED, {"ints": "i"}, argument=0),
    Step(walk.SIZED, {"floats": "f"}, argument=1),
    Step(walk.SIZED, {"doubles": "d"}, argument=2),
    fixed(tag="u"),
    before_count=(anchor(shared_sizes="3i").if_flag(TYPE_BIT),),
)
_SIM_TRACKER_HIT = _collection(
    fixed(cell_low="u"),
    fixed(cell_high="i").if_flag(29).since(1, 52),
    fixed(x="d", y="d", z="d", energy="f", time="f", particle="u"),
    fixed(momentum="3f").if_flag(30),
    fixed(path_length="f").if_flag(30).since(1, 7),
    fixed(quality="i").since(2, 8),
    fixed(tag="u").since(1, 1),
)
_CALORIMETER_CELL = (
    fixed(cell_low="u"),
    fixed(cell_high="i").if_flag(29).since(0, 9),
    fixed(old_cell_high="i").before(0, 9),
)
_SIM_CALORIMETER_HIT = _collection(
    *_CALORIMETER_CELL,
    fixed(energy="f"),
    fixed(x="f", y="f", z="f").if_flag(31),
    loop(
        "contributions",
        fixed(step_particle="u", step_energy="f", step_time="f"),
        fixed(step_length="f").if_flag(28).since(2, 11),
        fixed(step_pdg="i").if_flag(28),
        fixed(step_position="3f").if_flag(28).since(1, 52),
    ),
    fixed(tag="u").since(1, 1),
)
_CALORIMETER_HIT = _collection(
    *_CALORIMETER_CELL,
    fixed(energy="f"),
    fixed(energy_error="f").if_flag(26).since(1, 10),
    fixed(time="f").if_flag(27).since(1, 3),
    fixed(x="f", y="f", z="f").if_flag(31),
    fixed(type_code="i", raw_hit="u").since(1, 3),
    fixed(tag="u").if_flag(28, False).since(1, 3),
    fixed(old_tag="u").if_flag(28).before(1, 3),
)
_RAW_CALORIMETER_HIT = _collection(
    *_CALORIMETER_CELL,
    fixed(amplitude="i"),
    fixed(time_stamp="i").if_flag(27),
    fixed(tag="u").if_flag(28, False),
)
_TRACKER_CELL = (fixed(cell_low="u").since(1, 52), fixed(cell_high="i").if_flag(31).since(1, 52))
_TRACKER_HIT = _collection(
    *_TRACKER_CELL,
    fixed(type_code="i").since(1, 3),
    fixed(x="d", y="d", z="d", covariance="6f", energy="f"),
    fixed(energy_error="f").since(1, 13),
    fixed(time="f"),
    fixed(quality="i").since(1, 12),
    listed(raw_hits="u").since(1, 3),
    fixed(old_raw_hit="u").before(1, 3),
    fixed(tag="u"),
)


def _hit_on_surface(**surface: str) -> Layout:
    return _collection(
        *_TRACKER_CELL,
        fixed(type_code="i", x="d", y="d", z="d", **surface),
        fixed(energy="f", energy_error="f", time="f", quality="i"),
        listed(raw_hits="u"),
        fixed(tag="u"),
    )


#: For each LCIO type that is read: our type and its layout.
TYPES: dict[str, tuple[type[Record], Layout]] = {
    "MCParticle": (types.MCParticle, _MC_PARTICLE),
    "ReconstructedParticle": (types.Particle, _PARTICLE),
    "Track": (types.Track, _TRACK),
    "Cluster": (types.Cluster, _CLUSTER),
    "Vertex": (types.Vertex, _VERTEX),
    "LCRelation": (types.Relation, _RELATION),
    "LCIntVec": (types.IntVector, _collection(listed(values="i"), _VECTOR_TAG)),
    "LCFloatVec": (types.FloatVector, _collection(listed(values="f"), _VECTOR_TAG)),
    "LCStrVec": (types.TextVector, _collection(loop("texts", text("text")), _VECTOR_TAG)),
    "LCGenericObject": (types.GenericObject, _GENERIC_OBJECT),
    "SimTrackerHit": (hits.SimTrackerHit, _SIM_TRACKER_HIT),
    "SimCalorimeterHit": (hits.SimCalorimeterHit, _SIM_CALORIMETER_HIT),
    "CalorimeterHit": (hits.CalorimeterHit, _CALORIMETER_HIT),
    "RawCalorimeterHit": (hits.RawCalorimeterHit, _RAW_CALORIMETER_HIT),
    "TrackerHit": (hits.TrackerHit, _TRACKER_HIT),
    "TrackerHitPlane": (
        hits.TrackerHitPlane,
        _hit_on_surface(u="2f", v="2f", u_error="f", v_error="f"),
    ),
    "TrackerHitZCylinder": (
        hits.TrackerHitZCylinder,
        _hit_on_surface(centre="2f", rphi_error="f", z_error="f"),
    ),
}
LAYOUTS = dict(TYPES.values())
