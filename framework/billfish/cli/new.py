"""`billfish new`."""

import keyword
import re
import sys
from pathlib import Path
from typing import Annotated

import typer

from billfish.errors import BillfishError

_PROCESSOR = '''\
import billfish as bf


class {name}(bf.Processor):
    """Select the energetic particles of each event, and count them."""

    sets_on_event = {{"n{name}": "The number of selected particles."}}

    particles: bf.Reads = bf.reads("Particles", bf.Particle, "The particles to choose from.")
    selected: bf.Writes = bf.writes(
        "{name}Particles", description="Those that pass.", subset_of="particles"
    )
    min_energy: float = bf.parameter(5.0, "Lowest energy that passes, GeV.", ge=0)

    def process(self, event: bf.Event) -> bool:
        passing = [p for p in event[self.particles] if p.energy >= self.min_energy]
        event[self.selected] = passing
        event.extra_info["n{name}"] = len(passing)
        return len(passing) > 0
'''

_TEST = """\
import billfish as bf

from {module} import {name}


def test_selects_the_particles_above_the_threshold():
    events = [
        {{"Particles": [bf.Particle.new(energy=12.0), bf.Particle.new(energy=3.0)]}},
        {{"Particles": []}},
    ]

    result = bf.testing.run({name}(min_energy=10), events)

    first, second = result.events
    assert [particle.energy for particle in first["{name}Particles"]] == [12.0]
    assert second.extra_info["n{name}"] == 0
    assert result.returned() == [True, False]
"""

_STEERING = """\
processors:
  - type: {module}.py:{name}
    min_energy: 5

tables:
  particles:
    collection: {name}Particles
    columns: [px, py, pz, energy]
  events: {{}}
"""


def new(
    name: Annotated[str, typer.Argument(metavar="NAME", help="Its class, such as CountLeptons.")],
    folder: Annotated[Path, typer.Option(help="Where to write the files.")] = Path(),
) -> None:
    """Write a processor to start from, with its test and a steering file."""
    module = re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", name).lower()
    if not re.fullmatch(r"[A-Z]\w*", name, re.ASCII) or keyword.iskeyword(name):
        raise BillfishError(
            f"{name!r} cannot name a class. Begin with a capital, as in CountLeptons."
        )
    if keyword.iskeyword(module) or _is_installed(module):
        module += "_processor"
    files = {
        folder / f"{module}.py": _PROCESSOR,
        folder / f"test_{module}.py": _TEST,
        folder / f"{module}.yaml": _STEERING,
    }
    for path in files:
        if path.exists():
            raise BillfishError(f"{path}: exists already, so nothing was written.")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for path, template in files.items():
            path.write_text(template.format(name=name, module=module), encoding="utf-8")
    except OSError as error:
        raise BillfishError(f"{error.filename}: cannot be written: {error.strerror}.") from None
    code, test, steering = files
    print(f"Wrote {code}, {test} and {steering}. Next:")
    print(f"  pytest {test}\n  billfish run {steering} -i FILE -o {module}.root")


def _is_installed(module: str) -> bool:
    from importlib import metadata

    return module in sys.stdlib_module_names or module in metadata.packages_distributions()
