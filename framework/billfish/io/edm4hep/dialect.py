"""The version of EDM4hep and podio that an output is written in: its input's, if that has one."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from billfish.errors import BillfishError
from billfish.io.edm4hep.layout import NUMBERED_TO_ONE, VECTORS
from billfish.io.edm4hep.metadata import hashed_id
from billfish.io.edm4hep.trees.structs import Struct, declared

#: Events from other formats are written as EDM4hep 0.99.2 and podio 1.2, which later ones read.
SCHEMA_VERSION = 3
OBJECT_ID, LINK_DATA = "podio::ObjectID", "podio::LinkData"


def _lists(*names: str) -> str:
    return "unsigned int " + " ".join(f"{name}_begin {name}_end" for name in names)


_POINT = "edm4hep::Vector3f"
#: Members in EDM4hep's order, for the types that an input does not itself describe.
_MODERN = {
    "Vector3f": "float x y z",
    "Vector3d": "double x y z",
    "CovMatrix3f": "float values[6]",
    "CovMatrix4f": "float values[10]",
    "CovMatrix6f": "float values[21]",
    "TrackState": f"int location; float D0 phi omega Z0 tanLambda time; {_POINT} referencePoint; "
    "edm4hep::CovMatrix6f covMatrix",
    "EventHeaderData": "unsigned long eventNumber; unsigned int runNumber; "
    f"unsigned long timeStamp; double weight; {_lists('weights')}",
    "MCParticleData": "int PDG generatorStatus simulatorStatus; float charge time; double mass; "
    f"edm4hep::Vector3d vertex endpoint momentum momentumAtEndpoint; {_POINT} spin; "
    + _lists("parents", "daughters"),
    "ParticleIDData": f"int type PDG algorithmType; float likelihood; {_lists('parameters')}",
    "ClusterData": f"int type; float energy energyError; {_POINT} position; "
    f"edm4hep::CovMatrix3f positionError; float iTheta phi; {_POINT} directionError; "
    + _lists("shapeParameters", "subdetectorEnergies", "clusters", "hits"),
    "TrackData": "int type; float chi2; int ndf Nholes; "
    + _lists(
        "subdetectorHitNumbers", "subdetectorHoleNumbers", "trackStates", "trackerHits", "tracks"
    ),
    "VertexData": f"unsigned int type; float chi2; int ndf; {_POINT} position; "
    f"edm4hep::CovMatrix3f covMatrix; int algorithmType; {_lists('parameters', 'particles')}",
    "ReconstructedParticleData": f"int PDG; float energy; {_POINT} momentum referencePoint; "
    "float charge mass goodnessOfPID; edm4hep::CovMatrix4f covMatrix; "
    + _lists("clusters", "tracks", "particles"),
}
_OLD = {
    "Vector3f": _MODERN["Vector3f"],
    "EventHeaderData": "int eventNumber runNumber; unsigned long timeStamp; float weight",
    "VertexData": f"int primary; float chi2 probability; {_POINT} position; float covMatrix[6]; "
    f"int algorithmType; {_lists('parameters')}",
}
#: For the types at a link's two ends: its name from version 0.99 on, and before.
LINKS = {
    ("ReconstructedParticle", "MCParticle"): ("RecoMCParticleLink", "MCRecoParticleAssociation"),
    ("Track", "MCParticle"): ("TrackMCParticleLink", "MCRecoTrackParticleAssociation"),
    ("Cluster", "MCParticle"): ("ClusterMCParticleLink", "MCRecoClusterParticleAssociation"),
    ("Vertex", "ReconstructedParticle"): (
        "VertexRecoParticleLink",
        "RecoParticleVertexAssociation",
    ),
}
_MODERN_TO_ONE = {"ReconstructedParticle": ("decayVertex",), "ParticleID": ("particle",)}
_ITEMS = {
    **dict.fromkeys(["subdetectorHitNumbers", "subDetectorHitNumbers"], "int"),
    "subdetectorHoleNumbers": "int",
    "weights": "double",
    "trackStates": "edm4hep::TrackState",
    "dxQuantities": "edm4hep::Quantity",
}


@dataclass(frozen=True)
class Side:
    """A side branch: the member that it serves, its name, and the type of its items."""

    member: str
    name: str
    element: str
    is_list: bool


@dataclass
class Dialect:
    #: The input's classes, and those that were needed beside them.
    structs: dict[str, Struct] = field(default_factory=dict)
    #: Whether it is EDM4hep 0.99 or later, and whether side branches go by numbers.
    is_modern: bool = True
    is_numbered: bool = False
    #: Whether frames keep their parameters in branches that we can write.
    has_frame_parameters: bool = True

    def __post_init__(self) -> None:
        versions = [each.version for name, each in self.structs.items() if "edm4hep::" in name]
        self.version = max(versions, default=SCHEMA_VERSION)
        self.id_type = "int" if self.is_numbered else "unsigned int"
        self.declare(OBJECT_ID, f"int index; {self.id_type} collectionID")

    def declare(self, name: str, declaration: str, version: int = 1) -> Struct:
        if name not in self.structs:
            self.structs[name] = declared(name, version, declaration)
            for member in self.structs[name].members:
                if "::" in member.type:
                    self.struct(member.type)
        return self.structs[name]

    def struct(self, name: str) -> Struct:
        if name in self.structs:
            return self.structs[name]
        known, short = _MODERN if self.is_modern else _OLD, name.removeprefix("edm4hep::")
        if short not in known:
            raise BillfishError(
                f"the input is older than EDM4hep 0.99 and has no {name} to show how the output "
                "should store one. Leave such collections out with keep, or write another format."
            )
        return self.declare(name, known[short], self.version)

    def data_struct(self, kind: str, ends: tuple[str, str] | None) -> tuple[Struct, str]:
        """The struct of a collection's objects, and the collection's own type."""
        if ends is None:
            return self.struct(f"edm4hep::{kind}Data"), f"edm4hep::{kind}Collection"
        if self.is_modern and (LINK_DATA in self.structs or self.version >= SCHEMA_VERSION):
            return self.declare(LINK_DATA, "float weight"), link_type(*ends)
        name = f"edm4hep::{LINKS[ends][not self.is_modern]}"
        return self.declare(f"{name}Data", "float weight", self.version), f"{name}Collection"

    def sides(
        self, name: str, kind: str, struct: Struct, ends: tuple[str, str] | None
    ) -> Iterator[Side]:
        """A link's members are `from` and `to`, whatever this version calls them."""
        lists = [m.name.removesuffix("_begin") for m in struct.members if m.name.endswith("_begin")]
        vectors = [member for member in lists if member in VECTORS or member in _ITEMS]
        to_one = (_MODERN_TO_ONE if self.is_modern else NUMBERED_TO_ONE).get(kind, ())
        labels = {member: member for member in (*lists, *to_one) if member not in vectors}
        if ends and self.is_modern:
            labels = {"from": "from", "to": "to"}
        elif ends:
            labels = (
                {"to": "rec", "from": "vertex"}
                if "Vertex" in ends
                else {"from": "rec", "to": "sim"}
            )
        for number, (member, label) in enumerate(labels.items()):
            branch = f"{name}#{number}" if self.is_numbered else f"_{name}_{label}"
            yield Side(member, branch, OBJECT_ID, member in lists)
        for number, member in enumerate(vectors):
            if "::" in (element := _ITEMS.get(member, "float")):
                self.struct(element)
            branch = f"{name}_{number}" if self.is_numbered else f"_{name}_{member}"
            yield Side(member, branch, element, True)

    def subset_branch(self, name: str) -> str:
        return f"{name}#0" if self.is_numbered else f"{name}_objIdx"

    def new_id(self, name: str, taken: set[int]) -> int:
        # Far above the input's, some of which a file without metadata does not show.
        number = 1000 if self.is_numbered else hashed_id(name)
        while number in taken:
            number += 1
        return number


def link_type(source: str, target: str) -> str:
    return f"podio::LinkCollection<edm4hep::{source},edm4hep::{target}>"
