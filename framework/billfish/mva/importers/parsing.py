"""What the importers share: limits, safe XML, numbers, and errors that name their place."""

import codecs
import contextlib
import json
from collections.abc import Iterator
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np

from billfish.errors import BillfishError

MAX_FILE_BYTES = 256 * 2**20
MAX_XML_TAGS = 4_000_000
MAX_FEATURES = 20_000
MAX_OUTPUTS = 1000
#: Of a network, or transforms in a row.
MAX_LAYERS = 100


class Unsupported(BillfishError):
    """A sound file, of a kind that billfish cannot evaluate exactly."""


@contextlib.contextmanager
def reading(place: str) -> Iterator[None]:
    """Whatever is absent, misshapen or of the wrong type in a document is reported at `place`."""
    try:
        with np.errstate(all="ignore"):
            yield
    except BillfishError as error:
        kind = Unsupported if isinstance(error, Unsupported) else BillfishError
        raise kind(f"{place}: {error}") from None
    except KeyError as error:
        raise BillfishError(f"{place}: {error} is absent.") from None
    except RecursionError:
        raise BillfishError(f"{place}: it is nested too deeply.") from None
    except (ValueError, IndexError, TypeError, AttributeError, ArithmeticError) as error:
        raise BillfishError(f"{place}: damaged: {str(error)[:200]}.") from None


def require(condition: Any, fault: str) -> None:
    if not condition:
        raise BillfishError(f"{fault}.")


def text_of(data: bytes) -> str:
    wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return data.decode("utf-16" if wide else "utf-8-sig", "replace")


def parse_json(data: bytes) -> Any:
    try:
        return json.loads(data)
    except ValueError as error:
        raise BillfishError(f"damaged JSON: {error}.") from None


def parse_xml(text: str) -> Element:
    """An element that holds the document's top-level ones, of which basf2 writes many."""
    # Without a document type, no entity can be defined or fetched.
    require("<!DOCTYPE" not in text, "XML with a DOCTYPE is refused, since it can define entities")
    require(text.count("<") <= MAX_XML_TAGS, f"more than the limit of {MAX_XML_TAGS:,} XML tags")
    start = text.find("?>") + 2 if text.lstrip().startswith("<?xml") else 0
    lines = "\n" * text.count("\n", 0, start)
    try:
        return ElementTree.fromstring(f"<file>{lines}{text[start:]}</file>")
    except ElementTree.ParseError as error:
        raise BillfishError(f"damaged or cut-short XML: {error}.") from None


def child(element: Element, path: str) -> Element:
    if (found := element.find(path)) is None:
        raise BillfishError(f"<{element.tag}> has no <{path}>.")
    return found


def numbers(text: str | None, count: int | None = None, what: str = "a list") -> np.ndarray:
    """The finite numbers of a text, as float64."""
    found = np.array((text or "").split(), np.float64)
    require(count in (None, len(found)), f"{what} has {len(found)} numbers, not {count}")
    require(np.isfinite(found).all(), f"{what} holds a number that is not finite")
    return found


def bounded(value: Any, limit: int, what: str) -> int:
    """A count from a file, before anything of that size is made."""
    require(
        1 <= (count := int(value)) <= limit, f"it has {count} {what}; the limit is 1 to {limit}"
    )
    return count
