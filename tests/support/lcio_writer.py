"""A small LCIO writer for building test inputs. It shares no code with the reader.

    particle, track = charged(pt=2.0, phi=0.3)
    write_lcio(path, [dst_event([particle], [track])], version=(1, 11))

An object is an `Obj` with LCIO's fields by keyword; those left out are zero or empty.
"""

import math
import struct
import zlib
from dataclasses import dataclass, field

GOOD_COVARIANCE = (1e-4, 0, 1e-7, 0, 0, 1e-12, 0, 0, 0, 1e-4, 0, 0, 0, 0, 1e-7)


class Obj:
    def __init__(self, **fields):
        vars(self).update(fields)

    def get(self, name, default=0):
        return vars(self).get(name, default)


@dataclass
class Col:
    type: str
    objects: list
    parameters: dict = field(default_factory=dict)
    subset: bool = False
    #: Flag bit 31: hits on tracks and clusters, weights on relations, generic objects of one size.
    bit31: bool = False
    #: Further flag bits, which switch the fields of hits.
    bits: tuple = ()


@dataclass
class Event:
    collections: dict = field(default_factory=dict)
    run: int = 1
    #: Its position in the file, unless given.
    number: int | None = None
    parameters: dict = field(default_factory=dict)


@dataclass
class RunHeader:
    run: int = 1
    parameters: dict = field(default_factory=dict)


class Double(float):
    """A parameter value that goes in the section of doubles."""


def charged(pt=1.0, phi=0.0, tan_lambda=0.0, charge=1, bz=3.5, hits=(6, 0, 2, 200), **state):
    """A pion and its track. `state` may set d0, z0, covariance, reference and location."""
    omega = 2.99792458e-4 * bz * charge / pt
    helix = {"phi": phi, "omega": omega, "tan_lambda": tan_lambda, "covariance": GOOD_COVARIANCE}
    track = Obj(states=[Obj(**helix | {"location": 1} | state)], hits=hits, chi2=20.0, ndf=20)
    momentum = (pt * math.cos(phi), pt * math.sin(phi), pt * tan_lambda)
    energy = math.hypot(*momentum, 0.1396)
    fields = {"momentum": momentum, "energy": energy, "mass": 0.1396, "charge": charge}
    return Obj(pdg=211 * charge, tracks=[track], **fields), track


def dst_event(particles=(), tracks=(), **options):
    collections = {
        "PandoraPFOs": Col("ReconstructedParticle", list(particles)),
        "MarlinTrkTracks": Col("Track", list(tracks)),
    }
    return Event(collections, **options)


def write_lcio(path, items, **options):
    path.write_bytes(lcio_bytes(items, **options))
    return path


def lcio_bytes(items, version=(2, 17), compress=True, index=False):
    """The bytes of run headers and events. The bytes of two files, joined, are a file too."""
    data, entries = b"", []
    for item in items:
        out = _Fields(version)
        if isinstance(item, RunHeader):
            entries.append((item.run, -1, len(data)))
            body = out.run_header(item)
            data += record("LCRunHeader", block("RunHeader", body, version), compress)
            continue
        number = sum(e[1] >= 0 for e in entries) if item.number is None else item.number
        entries.append((item.run, number, len(data)))
        body = out.event_header(item, number)
        data += record("LCEventHeader", block("EventHeader", body, version), compress)
        out.label(item)
        blocks = [block(n, out.collection(c), version) for n, c in item.collections.items()]
        data += record("LCEvent", b"".join(reversed(blocks)), compress)
    return data + (_index(entries, len(data), version) if index else b"")


def record(name, content, compress=False):
    stored = zlib.compress(content) if compress else content
    head = _pack("5I", 20 + len(_text(name)), 0xABADCAFE, compress, len(stored), len(content))
    return head + _text(name) + stored + bytes(-len(stored) % 4)


def block(name, body, version):
    rest = _text(name) + body
    return _pack("3I", 12 + len(rest), 0xDEADBEEF, version[0] << 16 | version[1]) + rest


def _index(entries, start, version):
    entries = sorted(entries, key=lambda entry: (entry[1] >= 0, entry))
    rows = b"".join(_pack("3i", run - entries[0][0], event, at) for run, event, at in entries)
    body = _pack("Iiqi", 0, entries[0][0], 0, len(entries)) + rows
    data = record("LCIOIndex", block("LCIOIndex", body, version))
    events, own = sum(entry[1] >= 0 for entry in entries), start + len(data)
    span = _pack("7i", *entries[0][:2], *entries[-1][:2], len(entries) - events, events, 1)
    for positions in ((start, 0, 0, own), (0, own, own, 0)):
        body = span + _pack("4qI", *positions, 0xABCD0088)
        data += record("LCIORandomAccess", block("LCIORandomAccess", body, version))
    return data


def _pack(layout, *values):
    return struct.pack(f">{layout}", *values)


def _text(text):
    data = text.encode(errors="surrogateescape")
    return _pack("i", len(data)) + data + bytes(-len(data) % 4)


def _list(items, encode):
    if isinstance(encode, str):
        return _pack(f"i{len(items)}{encode}", len(items), *items)
    return _pack("i", len(items)) + b"".join(map(encode, items))


def _floats(obj, name, count, letter="f"):
    return _pack(f"{count}{letter}", *obj.get(name, [0] * count))


def _each(obj, layout, names):
    return _pack(layout, *map(obj.get, names.split()))


class _Fields:
    def __init__(self, version):
        self.version = version
        self.labels = {}

    def since(self, major, minor, data):
        return data if self.version >= (major, minor) else b""

    def label(self, event):
        """Number the objects, backwards and with gaps. A pointer to any other object is null."""
        owned = [o for c in event.collections.values() if not c.subset for o in c.objects]
        owned += [pid for o in owned for pid in o.get("ids", ())]
        self.labels = {id(o): o.get("tag", 3 * (len(owned) - i)) for i, o in enumerate(owned)}

    def pointer(self, obj):
        """An integer stands for itself, so that a pointer can dangle."""
        return _pack("I", obj if isinstance(obj, int) else self.labels.get(id(obj), 0))

    def pointers(self, obj, name):
        return _list(obj.get(name, ()), self.pointer)

    def parameters(self, parameters):
        data = b""
        for kind, encode in ((int, "i"), (float, "f"), (Double, "d"), (str, _text)):
            if kind is Double and self.version < (2, 17):
                continue
            lists = {key: [v for v in vs if type(v) is kind] for key, vs in parameters.items()}
            data += _list([_text(k) + _list(v, encode) for k, v in lists.items() if v], bytes)
        return self.since(1, 2, data)

    def run_header(self, header):
        texts = _text("Toy") + _text("A test file") + _list(["VXD", "TPC"], _text)
        return _pack("i", header.run) + texts + self.parameters(header.parameters)

    def event_header(self, event, number):
        names = [
            _text(name) + _text(each.type + "_References" * each.subset)
            for name, each in event.collections.items()
        ]
        numbers = _pack("iiq", event.run, number, 1_700_000_000_000_000_001)
        return numbers + _text("Toy") + _list(names, bytes) + self.parameters(event.parameters)

    def collection(self, collection):
        self.bit31 = collection.bit31
        self.bits = collection.bits
        flags = collection.bit31 << 31 | collection.subset << 18
        data = _pack("I", flags | sum(1 << bit for bit in self.bits))
        data += self.parameters(collection.parameters)
        if collection.type == "LCGenericObject" and self.bit31:
            data += self.sizes([*collection.objects, Obj()][0])
        encode = self.pointer if collection.subset else getattr(self, collection.type)
        return data + _list(collection.objects, encode)

    def MCParticle(self, o):
        ended = bool(o.get("endpoint"))
        data = self.pointer(o) + self.pointers(o, "parents") + _each(o, "2i", "pdg status")
        data += _pack("I", ended << 31) + _floats(o, "vertex", 3, "d")
        data += self.since(1, 3, _each(o, "f", "time"))
        data += _floats(o, "momentum", 3) + _each(o, "2f", "mass charge")
        if ended:
            data += _floats(o, "endpoint", 3, "d") + self.since(2, 7, _floats(o, "end_momentum", 3))
        return data + self.since(1, 52, _floats(o, "spin", 3) + _floats(o, "colour", 2, "i"))

    def particle_id(self, o):
        return _each(o, "f3i", "likelihood type pdg algorithm") + _list(o.get("values", ()), "f")

    def ReconstructedParticle(self, o):
        data = _each(o, "i", "pdg") + _floats(o, "momentum", 3) + _each(o, "f", "energy")
        data += _floats(o, "covariance", 10) + _each(o, "2f", "mass charge")
        data += _floats(o, "reference", 3)
        data += _list(o.get("ids", ()), lambda pid: self.particle_id(pid) + self.pointer(pid))
        data += self.pointer(o.get("id_used")) + _each(o, "f", "goodness")
        data += b"".join(self.pointers(o, name) for name in ("daughters", "tracks", "clusters"))
        return data + self.since(1, 8, self.pointer(o.get("start_vertex"))) + self.pointer(o)

    def state(self, o):
        data = self.since(2, 0, _each(o, "i", "location"))
        data += _each(o, "5f", "d0 phi omega z0 tan_lambda")
        return data + _floats(o, "covariance", 15) + _floats(o, "reference", 3)

    def Track(self, o):
        data = _each(o, "i", "type")
        data += _list(o.states, self.state) if self.version >= (2, 0) else self.state(o.states[0])
        data += _each(o, "fi2f", "chi2 ndf dedx dedx_error")
        data += self.since(2, 22, _each(o, "i", "holes")) + _each(o, "f", "radius")
        data += _list(o.get("hits", ()), "i") + self.since(2, 22, _list([1, 0], "i"))
        data += self.pointers(o, "segments")
        return (
            data
            + (_list(o.get("points", [901, 902]), self.pointer) if self.bit31 else b"")
            + self.pointer(o)
        )

    def Cluster(self, o):
        data = _each(o, "if", "type energy") + self.since(1, 52, _each(o, "f", "energy_error"))
        data += _floats(o, "position", 3) + _floats(o, "position_covariance", 6)
        data += _each(o, "2f", "theta phi") + _floats(o, "direction_covariance", 3)
        if self.version >= (1, 3):
            data += _list(o.get("shape", ()), "f") + _list(o.get("ids", ()), self.particle_id)
        else:
            data += bytes(36)
        data += self.pointers(o, "clusters")
        if self.bit31:
            cells = o.get("cells", [(901, 0.5), (902, 0.5)])
            data += _list(cells, lambda cell: self.pointer(cell[0]) + _pack("f", cell[1]))
        return data + _list(o.get("energies", ()), "f") + self.pointer(o)

    def Vertex(self, o):
        data = _each(o, "2i2f", "primary algorithm chi2 probability") + _floats(o, "position", 3)
        data += _floats(o, "covariance", 6) + _list(o.get("values", ()), "f")
        return data + self.pointer(o.get("particle")) + self.pointer(o)

    def LCRelation(self, o):
        weight = _each(o, "f", "weight") if self.bit31 else b""
        return self.pointer(o.source) + self.pointer(o.target) + weight

    def LCIntVec(self, o):
        return _list(o.values, "i") + self.since(1, 3, self.pointer(o))

    def LCFloatVec(self, o):
        return _list(o.values, "f") + self.since(1, 3, self.pointer(o))

    def LCStrVec(self, o):
        return _list(o.values, _text) + self.since(1, 3, self.pointer(o))

    def sizes(self, o):
        return _pack("3i", *(len(o.get(name, ())) for name in ("ints", "floats", "doubles")))

    def LCGenericObject(self, o):
        data = b"" if self.bit31 else self.sizes(o)
        for name, letter in (("ints", "i"), ("floats", "f"), ("doubles", "d")):
            data += _list(o.get(name, ()), letter)[4:]
        return data + self.pointer(o)

    def flagged(self, bit, data):
        return data if bit in self.bits else b""

    def cell(self, o, bit):
        return _pack("I", o.get("cell") % 2**32) + self.flagged(
            bit, _pack("i", o.get("cell") >> 32)
        )

    def RawCalorimeterHit(self, o):
        data = self.cell(o, 29) + _each(o, "i", "amplitude")
        return data + self.flagged(27, _each(o, "i", "time")) + self.tag_unless(28, o)

    def tag_unless(self, bit, o):
        return b"" if bit in self.bits else self.pointer(o)

    def CalorimeterHit(self, o):
        data = self.cell(o, 29) + _each(o, "f", "energy")
        data += self.since(1, 10, self.flagged(26, _each(o, "f", "energy_error")))
        data += self.flagged(27, _each(o, "f", "time")) + self.flagged(
            31, _floats(o, "position", 3)
        )
        return data + _each(o, "i", "type") + self.pointer(o.get("raw")) + self.tag_unless(28, o)

    def step(self, o):
        detail = self.since(2, 11, _each(o, "f", "length")) + _each(o, "i", "pdg")
        detail += self.since(1, 52, _floats(o, "position", 3))
        return self.pointer(o.particle) + _each(o, "2f", "energy time") + self.flagged(28, detail)

    def SimCalorimeterHit(self, o):
        data = self.cell(o, 29) + _each(o, "f", "energy")
        data += self.flagged(31, _floats(o, "position", 3))
        return data + _list(o.steps, self.step) + self.pointer(o)

    def SimTrackerHit(self, o):
        data = self.cell(o, 29) + _floats(o, "position", 3, "d") + _each(o, "2f", "energy time")
        motion = _floats(o, "momentum", 3) + self.since(1, 7, _each(o, "f", "length"))
        data += self.pointer(o.particle) + self.flagged(30, motion)
        return data + self.since(2, 8, _each(o, "i", "quality")) + self.pointer(o)

    def tracker_hit(self, o, errors):
        data = self.since(1, 52, self.cell(o, 31)) + _each(o, "i", "type")
        data += _floats(o, "position", 3, "d") + _floats(o, "errors", errors)
        data += _each(o, "f", "energy") + self.since(1, 13, _each(o, "f", "energy_error"))
        data += _each(o, "f", "time") + self.since(1, 12, _each(o, "i", "quality"))
        return data + self.pointers(o, "raw") + self.pointer(o)

    def TrackerHit(self, o):
        return self.tracker_hit(o, 6)

    def TrackerHitPlane(self, o):
        return self.tracker_hit(o, 6)

    def TrackerHitZCylinder(self, o):
        return self.tracker_hit(o, 4)

    def TrackerPulse(self, o):
        """A type that billfish does not read."""
        data = _each(o, "i2fi", "cell time charge quality")
        return data + self.pointer(o.get("data")) + self.pointer(o)


def records_of(data):
    """The position, name and unpacked content of each record."""
    start, found = 0, []
    while start < len(data):
        length, _, compressed, stored, _, name = struct.unpack_from(">6I", data, start)
        content = data[start + length : start + length + stored]
        name = data[start + 24 : start + 24 + name].decode()
        found.append((start, name, zlib.decompress(content) if compressed else content))
        start += length + stored + -stored % 4
    return found


def blocks_of(content):
    """The bytes of each block of a record, by its name."""
    found = {}
    while content:
        length, _, _, name = struct.unpack_from(">4I", content)
        found[content[16 : 16 + name].decode()], content = content[:length], content[length:]
    return found
