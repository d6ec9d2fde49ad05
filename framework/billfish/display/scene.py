"""What a picture shows of an event, as points and paths in space."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from billfish.display.geometry import covariance_matrix, is_drawable, is_sound, path_from
from billfish.display.truth import Flight, heavy_flights
from billfish.errors import BillfishError, suggestion
from billfish.store.collection import Collection
from billfish.store.event import Event
from billfish.store.record import Record, is_kind_of
from billfish.store.types import MCParticle, Particle, Track, Vertex

#: A weighted fit lists its outliers too; below this weight a track is not the vertex's own.
_LEAST_WEIGHT = 0.5


@dataclass(eq=False)
class Point:
    """A vertex. One that is there for comparison takes no tracks."""

    vertex: Vertex
    collection: str
    compared: bool
    position: np.ndarray
    covariance: np.ndarray | None
    tracks: list[Track]


@dataclass
class Trace:
    """A track, from its vertex or else from where it passes the collision point."""

    track: Track
    owner: Point | None
    path: np.ndarray


@dataclass
class Scene:
    collision: np.ndarray
    points: list[Point]
    traces: list[Trace]
    #: By their index in the event.
    jets: dict[int, Particle]
    flights: list[Flight]
    #: What the reader of the picture should know is missing from it.
    notes: list[str]


def build_scene(
    event: Event, vertices: Sequence[str], compare: Sequence[str], jets: str | None
) -> Scene:
    """`compare` names collections of the input, even where a steering has reused the name."""
    batch, notes = event.batch, list[str]()
    points = [
        _point(vertex, name, compared)
        for names, compared in ((vertices, False), (compare, True))
        for name in dict.fromkeys(names)
        for vertex in _named(event, name, Vertex, stored=compared)
    ]
    points = _kept(points, [is_sound(p.position) for p in points], "vertices", notes)
    truth = event["MCParticles"] if "MCParticles" in batch else []
    collision = _collision_point(points, truth)
    traces = _traces(event, points, collision, notes)
    axes = _named(event, jets, Particle) if jets else _usual_jets(event, points)
    notes += [
        f"no {what}" for what, found in (("tracks", traces), ("truth", truth)) if not len(found)
    ]
    return Scene(collision, points, traces, dict(enumerate(axes)), heavy_flights(truth), notes)


def only_jet(scene: Scene, index: int) -> Scene:
    """The primary vertex and one jet. What names no jet of its own goes to the nearest in angle."""
    if index not in scene.jets:
        known = f"Its jets are 0 to {len(scene.jets) - 1}."
        hint = known if scene.jets else "If the file has jets, name them with --jets."
        raise BillfishError(f"the event has no jet {index}. {hint}")
    jet, axes = scene.jets[index], np.array([jet_axis(each) for each in scene.jets.values()])

    def is_nearest(position: np.ndarray) -> bool:
        return np.argmax(axes @ (position - scene.collision)) == index

    def belongs(point: Point) -> bool:
        own = point.vertex.jet
        return own == jet if own in scene.jets.values() else is_nearest(point.position)

    points = [point for point in scene.points if point.vertex.is_primary or belongs(point)]
    tracks = {track for particle in jet.daughters for track in particle.tracks}
    tracks.update(track for p in points if not p.vertex.is_primary for track in p.tracks)
    return replace(
        scene,
        points=points,
        traces=[trace for trace in scene.traces if trace.track in tracks],
        jets={index: jet},
        flights=[flight for flight in scene.flights if is_nearest(flight.end)],
        notes=[*scene.notes, f"jet {index} alone"],
    )


def jet_axis(jet: Particle) -> np.ndarray:
    """A unit vector, or zero for a jet without a direction."""
    momentum = np.array([jet.px, jet.py, jet.pz])
    return momentum / jet.p if is_sound(momentum) and jet.p else np.zeros(3)


def names_of(kind: type[Record], collections: Mapping[str, Collection]) -> list[str]:
    return [name for name in collections if is_kind_of(collections[name].type, kind.__name__)]


def _named(event: Event, name: str, kind: type[Record], stored: bool = False) -> list[Any]:
    batch = event.batch
    known = batch.inputs if stored else {each: batch[each] for each in batch.names}
    if name not in (names := names_of(kind, known)):
        raise BillfishError(
            f"{batch.file.name}: no {kind.__name__} collection {name!r}. {suggestion(name, names)}"
        )
    return known[name].records(event.index)


def _point(vertex: Vertex, collection: str, compared: bool) -> Point:
    weighted = zip(vertex.tracks, vertex.link_weights("tracks"), strict=True)
    tracks = [track for track, weight in weighted if weight >= _LEAST_WEIGHT]
    position = np.array([vertex.x, vertex.y, vertex.z])
    covariance = covariance_matrix(vertex.covariance)
    return Point(vertex, collection, compared, position, covariance, tracks)


def _collision_point(points: list[Point], truth: list[MCParticle]) -> np.ndarray:
    candidates = [point.position for point in points if point.vertex.is_primary]
    candidates += [np.array(particle.vertex) for particle in truth[:1]]
    return next(filter(is_sound, candidates), np.zeros(3))


def _traces(
    event: Event, points: list[Point], collision: np.ndarray, notes: list[str]
) -> list[Trace]:
    owners: dict[Track, Point] = {}
    # The primary fit comes first and may have taken tracks that a finder then gave to a decay.
    for point in sorted(points, key=lambda point: point.vertex.is_primary):
        for track in () if point.compared else point.tracks:
            owners.setdefault(track, point)
    tracks = list(dict.fromkeys([*(event["Tracks"] if "Tracks" in event.batch else ()), *owners]))
    traces = []
    for track in _kept(tracks, list(map(is_drawable, tracks)), "tracks", notes):
        owner = owners.get(track)
        traces.append(Trace(track, owner, path_from(track, owner.position if owner else collision)))
    return traces


def _usual_jets(event: Event, points: list[Point]) -> list[Particle]:
    if "Jets" in event.batch:
        return _named(event, "Jets", Particle)
    linked = next(filter(None, (point.vertex.jet for point in points)), None)
    return linked.collection.records(event.index) if linked else []


def _kept(objects: list[Any], sound: list[bool], what: str, notes: list[str]) -> list[Any]:
    if left_out := sound.count(False):
        notes.append(f"{what} left out for a NaN: {left_out}")
    return [each for each, keep in zip(objects, sound, strict=True) if keep]
