"""Small Marlin jobs, written to a folder and converted."""

import yaml

from billfish.steering.marlin.conversion import convert


def processor(name, type, **parameters):
    lines = [f'<parameter name="{key}">{value}</parameter>' for key, value in parameters.items()]
    return f'<processor name="{name}" type="{type}">{"".join(lines)}</processor>'


def job(execute, *sections):
    """`execute` is XML, or the names of the processors with spaces between."""
    if "<" not in execute:
        execute = "".join(f'<processor name="{name}"/>' for name in execute.split())
    return "\n".join(["<marlin>", f"<execute>{execute}</execute>", *sections, "</marlin>"])


def converted(folder, text, overrides=(), renamed=None):
    """The steering as data, and the notes as text."""
    (folder / "job.xml").write_text(text, encoding="utf-8")
    result = convert([folder / "job.xml"], overrides, renamed)
    return yaml.safe_load(result.text), "\n".join(result.notes.lines())
