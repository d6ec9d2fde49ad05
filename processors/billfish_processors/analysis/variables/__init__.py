"""The variables of B physics, under basf2's names. Importing a module here installs its own."""

from billfish_processors.analysis.variables import (
    collision,
    detector,
    kinematics,
    position,
    rest,
    stored,
)

__all__ = ["collision", "detector", "kinematics", "position", "rest", "stored"]
