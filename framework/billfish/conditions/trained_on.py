"""Which simulated detector events come from, and which ones a weightfile has learnt from.

A simulation puts {"card": its name, "digest": of its content} under `detector` in a file's sample.
A training lists those of its inputs under `detectors` in the weightfile's record.
"""

import functools
import io
import json
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import yaml

from billfish.conditions.run import Payload
from billfish.locations import shipped_folder

#: The cards' names by their digests.
Cards = dict[str, str]


def cards_among(records: Iterable[Any]) -> Cards:
    """Records come from files, so one of another shape counts as none."""
    known = (each for each in records if isinstance(each, Mapping) and "digest" in each)
    return {str(each["digest"]): str(each.get("card")) for each in known}


def cards_behind(provenances: Iterable[Mapping[str, Any]]) -> list[dict[str, str]]:
    """The `detectors` of a training on these files."""
    inputs = [each for provenance in provenances for each in provenance.get("inputs", ())]
    return [{"card": card, "digest": key} for key, card in cards_among(_detectors(inputs)).items()]


def trained_on(payload: Payload) -> Cards:
    """Empty for other payloads than weightfiles, and for those that learnt from no card."""
    from billfish.mva.manifest import MANIFEST, MAX_MANIFEST_BYTES

    for record in _shipped():
        if payload.checksum.startswith(tuple(record["payloads"].values())):
            return cards_among([record])
    try:
        with zipfile.ZipFile(io.BytesIO(payload.data)) as archive:
            manifest = json.loads(archive.open(MANIFEST).read(MAX_MANIFEST_BYTES))
        return cards_among(manifest["training"]["detectors"])
    except (zipfile.BadZipFile, KeyError, TypeError, ValueError):
        return {}


def _detectors(inputs: Iterable[Mapping[str, Any]]) -> Iterator[Any]:
    for each in inputs:
        yield (each.get("sample") or {}).get("detector")
        yield from _detectors(each.get("made_from", ()))


@functools.cache
def _shipped() -> list[dict[str, Any]]:
    return yaml.load((shipped_folder("conditions") / "cards.yaml").read_bytes(), yaml.BaseLoader)
