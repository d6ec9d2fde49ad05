"""Tells a slip of the finger from another name, where an unknown name may also be a right one."""

import re
from collections.abc import Iterable


def near_miss(name: str, known: Iterable[str]) -> str | None:
    """A known name that differs only in case, by one letter, or by two swapped neighbours.

    Numbers tell names apart on purpose, as in Jets2 and Jets4, and so do initials: BTag and CTag.
    """
    for other in sorted(known):
        if name.lower() == other.lower():
            return other
        alike = name[:1].lower() == other[:1].lower() or name[:2].lower() == other[1::-1].lower()
        same_numbers = re.findall(r"\d+", name) == re.findall(r"\d+", other)
        if alike and same_numbers and len(other) > 3 and _one_slip(name.lower(), other.lower()):
            return other
    return None


def _one_slip(a: str, b: str) -> bool:
    start = next((i for i, (x, y) in enumerate(zip(a, b, strict=False)) if x != y), None)
    if start is None:
        return abs(len(a) - len(b)) == 1
    a, b = a[start:], b[start:]
    return a[1:] == b[1:] or a[1:] == b or a == b[1:] or a[1::-1] + a[2:] == b
