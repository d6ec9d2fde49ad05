"""The CPU time of every processor, format and command, beside its floor.

    python benchmarks/speed [PART]... [--only TEXT]... [--samples FOLDER]

Prints the table of docs/performance.md, which explains the method. The parts are processors,
files, framework and commands. The inputs are simulated into the folder once, with a new seed.
"""

import argparse
import os
import sys
import tempfile
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[2]
PARTS = ("processors", "files", "framework", "commands")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART")
    parser.add_argument("--only", action="append", help="Only steps whose names hold this text.")
    parser.add_argument("--samples", type=Path, default=REPOSITORY / "build/speed")
    given = parser.parse_args()
    if unknown := set(given.parts) - set(PARTS):
        parser.error(f"no part {unknown.pop()!r}; choose from {', '.join(PARTS)}")
    os.environ |= dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"], "1")
    # The tests know how to write an mdst and a network over particles.
    sys.path.append(str(REPOSITORY / "tests"))
    folder = given.samples.resolve()
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        os.environ["BILLFISH_CONDITIONS_DB"] = str(Path(scratch, "conditions.sqlite"))
        measure(given.parts or PARTS, given.only or [""], folder)


def measure(parts: list[str], only: list[str], folder: Path) -> None:
    import time_commands
    import time_files
    import time_framework
    import time_processors
    from meter import install
    from samples import Samples
    from table import HEADER, print_gaps

    def wanted(name: str) -> bool:
        return any(text in name for text in only)

    time_processors.check_coverage()
    time_commands.check_coverage()
    install()
    modules = (time_processors, time_files, time_framework, time_commands)
    samples, rows = Samples(folder), []
    print(HEADER)
    for part, module in zip(PARTS, modules, strict=True):
        if part in parts:
            print(f"| **{part.capitalize()}** | | | | | |")
            for row in module.rows(samples, wanted):
                print(row, flush=True)
                rows.append(row)
    print_gaps(rows)


if __name__ == "__main__":
    main()
