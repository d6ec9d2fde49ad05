"""Marlin steering, converted to YAML that must parse."""

import random
import re
from collections.abc import Callable
from pathlib import Path

import yaml

from billfish.steering.marlin.conversion import MAPPINGS, convert

SUFFIX = ".xml"
TOKENS = [
    *b"< > </ /> <!-- --> <-- <![CDATA[ ]]> <? ?> <! = \" ' & &amp; &#0; ${ } ${Cut}".split(),
    *b"&& || ! ( ) . true false 0 -1 1e999 nan </if> </group> </execute> </processor>".split(),
    *(b'<if condition="Pick">', b'<group name="Tagging"/>', b'<processor name="Jets"/>'),
    *(
        b'<include ref="input.xml"/>',
        b'<include ref="."/>',
        b'<constant name="Cut" value="${Cut}"/>',
    ),
    *(b" ", b"\n", b"\r\n", b"\0", b"\xff", b"\xef\xbb\xbf", "²".encode(), "\u2028".encode()),
    *(name.encode() for name in MAPPINGS),
]
_JOB = Path(__file__).with_name("marlin_job.xml")
_VALUE = re.compile(rb'(?<=">)[^<]+(?=</parameter)|(?<==")[^"]*')


def seeds() -> list[bytes]:
    return [_JOB.read_bytes()]


def mutate(data: bytes, rng: random.Random, damage: Callable[[bytes], bytes]) -> bytes:
    """Half of the time only values change, so that the XML gets as far as the mappings."""
    if rng.random() < 0.5:
        return damage(data)
    return _VALUE.sub(lambda value: damage(value[0]) if rng.random() < 0.01 else value[0], data)


def run(path: Path) -> None:
    yaml.load(convert([path]).text, yaml.CSafeLoader)
