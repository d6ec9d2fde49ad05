"""A detector card in the form that kernels take."""

from typing import Any

import numpy as np

from billfish_processors.simulation import layout
from billfish_processors.simulation.card import Barrel, Card, Disc

_SYSTEMS = {"vertex": layout.VERTEX, "forward": layout.FORWARD, "outer": layout.OUTER}
_ALIGNED = (False, 0.0, 0.0)
_UNIDENTIFIED = layout.Identification(0.0, 0.0, 0.0)


def kernel_geometry(
    card: Card,
    field: float,
    resolution_scale: float,
    material_scale: float,
    scattering_scale: float,
) -> tuple[np.ndarray, layout.Detector]:
    """The card's surfaces and its other values, with the job's changes."""
    calorimeters, leptons = card.calorimeters, card.lepton_id
    pipe = Barrel(**dict(card.beam_pipe), half_length=calorimeters.half_length)
    layers: list[Barrel | Disc] = [pipe, *card.barrels, *card.discs]
    surfaces = np.array([(*_surface(layer), *_ALIGNED) for layer in layers], layout.SURFACE)
    surfaces["material"] *= material_scale
    surfaces["sigma_u"] *= resolution_scale
    surfaces["sigma_v"] *= resolution_scale
    responses: dict[str, Any] = {
        kind: layout.Response(**dict(getattr(calorimeters, kind)))
        for kind in ("photons", "hadrons")
    }
    return surfaces, layout.Detector(
        field,
        _main_tracker(card, resolution_scale, material_scale),
        layout.Tracking(**dict(card.tracking), scattering_scale=scattering_scale),
        layout.Calorimeters(**dict(calorimeters) | responses),
        layout.Identification(**dict(leptons.electrons)) if leptons else _UNIDENTIFIED,
        layout.Identification(**dict(leptons.muons)) if leptons else _UNIDENTIFIED,
    )


def misalign(surfaces: np.ndarray, width: float, seed: int) -> None:
    """Shift each module along both of its coordinates, by a Gaussian of this width in mm."""
    random = np.random.default_rng(seed)
    surfaces["is_misaligned"] = width > 0
    for shift in ("shift_u", "shift_v"):
        surfaces[shift] = random.normal(0.0, width, surfaces[shift].shape)


def _surface(layer: Barrel | Disc) -> tuple[float, ...]:
    is_disc = isinstance(layer, Disc)
    if isinstance(layer, Disc):
        extent = (layer.z, layer.inner_radius, layer.outer_radius)
    else:
        extent = (layer.radius, 0.0, layer.half_length)
    substance = (layer.material, layer.nuclear_ratio)
    if layer.resolution is None:
        return (*extent, *substance, np.inf, np.inf, 0.0, is_disc, layout.PASSIVE)
    sensor = (*layer.resolution, layer.efficiency)
    return (*extent, *substance, *sensor, is_disc, _SYSTEMS[layer.system])


def _main_tracker(card: Card, resolution_scale: float, material_scale: float) -> layout.MainTracker:
    if card.main_tracker is None:
        return layout.MainTracker()
    tracker = layout.MainTracker(**dict(card.main_tracker))

    def scaled(errors: tuple[float, float]) -> tuple[float, float]:
        return errors[0] * resolution_scale, errors[1] * resolution_scale

    return tracker._replace(
        material=tracker.material * material_scale,
        resolution=scaled(tracker.resolution),
        diffusion=scaled(tracker.diffusion),
        pad_angle_resolution=tracker.pad_angle_resolution * resolution_scale,
    )
