"""`billfish`, which also saves its floor: Python's start, libraries' imports and saving figures."""

import atexit
import sys
import time
from importlib import _bootstrap
from pathlib import Path

floor, inside = time.process_time(), False


def booked(function):
    def call(*arguments, **options):
        global floor, inside
        if inside:
            return function(*arguments, **options)
        inside, start = True, time.process_time()
        try:
            return function(*arguments, **options)
        finally:
            floor, inside = floor + time.process_time() - start, False

    return call


def load(name, *arguments, plain=_bootstrap._find_and_load):
    module = (plain if name.startswith("billfish") else booked(plain))(name, *arguments)
    if name == "matplotlib.figure":
        module.Figure.savefig = booked(module.Figure.savefig)
    return module


if __name__ == "__main__":
    _bootstrap._find_and_load, time.perf_counter = load, time.process_time
    atexit.register(lambda: Path("floor.txt").write_text(str(floor)))
    # This folder's modules must not hide those of the same names.
    del sys.path[0]
    from billfish.cli.main import main

    main()
