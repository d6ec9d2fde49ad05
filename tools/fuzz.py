"""Feed a parser damaged inputs: it must accept each, or refuse it with a BillfishError.

    python tools/fuzz.py lcio --seconds 600

A target is a module in fuzz_targets/ with
    seeds() -> list[bytes]      valid inputs, the smaller the better
    run(path)                   parse the file and use all that it holds
and, if it likes,
    SUFFIX                      the ending of that file's name
    TOKENS                      pieces of its syntax to insert
    mutate(data, rng, damage)   apply damage(bytes) -> bytes inside an envelope, such as zlib

The same seed gives the same inputs. Any other exception, a RuntimeWarning, an index out of bounds
in a kernel, or passing the cap on memory or time is a finding, whose input is kept.
"""

import argparse
import faulthandler
import importlib
import logging
import os
import random
import re
import resource
import shutil
import signal
import sys
import tempfile
import time
import traceback
import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from types import ModuleType

from billfish.errors import BillfishError

TARGETS = Path(__file__).with_name("fuzz_targets")
_EDGES = (0, 1, 2, 3, 255, 2**16, 2**24, 2**30, 2**31 - 1, 2**31, 2**32 - 2, 2**32 - 1)
_SPECIAL_FLOATS = (0x7F800000, 0xFF800000, 0x7FC00000, 0x7F7FFFFF)
_NUMBERS = b"0 -1 1 2 0.5 -0 1e308 1e999 1e-320 nan inf 2147483648 99999999999999999999".split()
_NUMBER = re.compile(rb"-?\d+(\.\d+)?([eE][+-]?\d+)?")


class TooSlow(BaseException):
    """Not an Exception, so that no parser takes it for bad input."""


def damaged(data: bytes, rng: random.Random, tokens: Sequence[bytes]) -> bytes:
    """`data` with a few random changes."""
    for _ in range(rng.choice([1, 1, 1, 2, 3, 8])):
        start, stop, new = _change(data, rng, tokens)
        data = data[:start] + new + data[stop:]
    return data


def _change(data: bytes, rng: random.Random, tokens: Sequence[bytes]) -> tuple[int, int, bytes]:
    """A stretch of `data`, and what takes its place."""
    at, other = rng.randrange(len(data) + 1), rng.randrange(len(data) + 1)
    length, word = rng.choice([1, 2, 4, 4, 8, 16, 64, 512]), at & ~3
    kind = rng.choice(
        ["token", "token", "number", "bit", "span"] if tokens else ["word"] * 3 + ["bit", "span"]
    )
    if kind == "token":
        return (
            at,
            at + rng.choice([0, 0, length]),
            rng.choice(tokens) * rng.choice([1] * 15 + [300]),
        )
    if kind == "number" and (number := _NUMBER.search(data, at)):
        return *number.span(), rng.choice(_NUMBERS)
    if kind == "word":
        near = (int.from_bytes(data[word : word + 4]) + rng.choice([-4, -1, 1, 4])) % 2**32
        edge = rng.choice(_EDGES + _SPECIAL_FLOATS).to_bytes(4, rng.choice(["big", "little"]))
        return word, word + 4, rng.choice([near.to_bytes(4), edge, data[other & ~3 :][:4]])
    if kind == "bit" and at < len(data):
        return at, at + 1, bytes([data[at] ^ 1 << rng.randrange(8)])
    piece = data[other : other + length]
    return rng.choice(
        [
            (at, at + length, b""),
            (at, at, piece),
            (at, at + len(piece), piece),
            (at, len(data), b""),
        ]
    )


def inputs(target: ModuleType, seeds: Sequence[bytes], rng: random.Random) -> Iterator[bytes]:
    damage = partial(damaged, rng=rng, tokens=getattr(target, "TOKENS", ()))
    while True:
        data = rng.choice(seeds)
        yield target.mutate(data, rng, damage) if hasattr(target, "mutate") else damage(data)


def outcome(target: ModuleType, path: Path, cpu_seconds: float) -> tuple[str, str]:
    """Accepted, refused or the place of a failure; and for that, its traceback."""
    signal.setitimer(signal.ITIMER_PROF, cpu_seconds)
    try:
        target.run(path)
    except BillfishError:
        return "refused", ""
    except (Exception, TooSlow) as error:
        frames = traceback.extract_tb(error.__traceback__)
        last = ([each for each in frames if "billfish" in each.filename] or frames)[-1]
        place = f"{type(error).__name__} at {Path(last.filename).name}:{last.lineno}"
        return place, traceback.format_exc(limit=-6)
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
    return "accepted", ""


def fuzz(target: ModuleType, folder: Path, options: argparse.Namespace) -> Counter[str]:
    """How often each outcome occurred. After a crash, the last input is still in `folder`."""
    suffix, seeds = getattr(target, "SUFFIX", ""), target.seeds()
    path = folder / f"input{suffix}"
    for data in seeds:
        path.write_bytes(data)
        target.run(path)
    resource.setrlimit(resource.RLIMIT_DATA, (options.memory << 20,) * 2)
    outcomes, deadline = Counter[str](), time.monotonic() + options.seconds
    for data in inputs(target, seeds, random.Random(options.seed)):
        path.write_bytes(data)
        result, trace = outcome(target, path, options.timeout)
        if trace and result not in outcomes:
            kept = path.rename(folder / f"finding-{outcomes.total()}{suffix}")
            print(f"{kept}: {trace}", flush=True)
        outcomes[result] += 1
        if outcomes.total() == options.runs or time.monotonic() > deadline:
            break
    path.unlink(missing_ok=True)
    return outcomes


def _too_slow(*_: object) -> None:
    raise TooSlow


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("target", choices=sorted(path.stem for path in TARGETS.glob("[a-z]*.py")))
    parser.add_argument("--seconds", type=float, default=600, help="stop after this time")
    parser.add_argument("--runs", type=int, help="or after so many inputs")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--memory", type=int, default=2048, help="the cap, in MiB")
    parser.add_argument("--timeout", type=float, default=10, help="CPU seconds for one input")
    options = parser.parse_args()

    os.environ |= {"NUMBA_BOUNDSCHECK": "1", "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    sys.path.append(str(Path(__file__).parents[1] / "tests"))
    target = importlib.import_module(f"fuzz_targets.{options.target}")
    faulthandler.enable()
    logging.disable()
    warnings.simplefilter("error", RuntimeWarning)
    signal.signal(signal.SIGPROF, _too_slow)
    folder = Path(tempfile.mkdtemp(prefix=f"fuzz-{options.target}-"))
    outcomes = fuzz(target, folder, options)

    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10
    print(f"{outcomes.total()} inputs, {time.process_time():.0f} s of CPU, {peak} MiB at most")
    for result, count in outcomes.most_common():
        print(f"{count:8} {result}")
    if set(outcomes) - {"accepted", "refused"}:
        return 1
    shutil.rmtree(folder)
    return 0


if __name__ == "__main__":
    sys.exit(main())
