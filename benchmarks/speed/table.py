"""The benchmark's results, as Markdown."""

from collections.abc import Sequence
from dataclasses import dataclass

HEADER = "| Step | Input | Small | Large | Floor | Gap |\n|---|---|--:|--:|--:|--:|"
LARGEST_GAP = 3
#: Seconds an event, from which a step is hot: about 4% of flavour-tag's time.
HOT = 10e-6


@dataclass
class Row:
    step: str
    input: str
    #: Seconds for a small batch or file as a whole, and for each item of a large one.
    small: float | None = None
    large: float | None = None
    #: The floor of `large`, or of `small` where that is all there is, and what it is made of.
    floor: float | None = None
    kind: str = ""
    #: Seconds for a command that is called from a running Python session.
    warm: float | None = None

    @property
    def seconds(self) -> float:
        return self.large or self.small or 0.0

    @property
    def gap(self) -> float | None:
        return self.seconds / self.floor if self.floor else None

    def __str__(self) -> str:
        floor = f"{duration(self.floor)} {self.kind}" if self.floor else ""
        small = duration(self.small) + (f" ({duration(self.warm)})" if self.warm else "")
        times = small, duration(self.large), floor
        gap = f"{self.gap:.1f}" if self.gap else ""
        return f"| {' | '.join([self.step, self.input, *times, gap])} |"


def duration(seconds: float | None) -> str:
    if seconds is None:
        return ""
    scale, unit = (1, "s") if seconds >= 0.9995 else (1e3, "ms") if seconds >= 1e-3 else (1e6, "µs")
    value = seconds * scale
    return f"{value:.{0 if value >= 9.95 else 1 if value >= 0.995 else 2}f} {unit}"


def print_gaps(rows: Sequence[Row]) -> None:
    wide = [row for row in rows if row.seconds >= HOT and (row.gap or 0) > LARGEST_GAP]
    print(f"\nHot steps at over {LARGEST_GAP} times their floor: {len(wide)}")
    for row in sorted(wide, key=lambda row: -(row.gap or 0)):
        print(f"- {row.step} {row.input}: {row.gap:.1f}")
