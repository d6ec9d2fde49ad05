"""`billfish processors`."""

import json
from typing import Annotated

import typer


def processors(
    names: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[TYPE]...", help="Registered names, file.py:Class or module paths."
        ),
    ] = None,
    markdown: Annotated[
        bool, typer.Option("--markdown", help="Print the reference page of the manual.")
    ] = False,
    schema: Annotated[
        bool, typer.Option("--schema", help="Print the JSON Schema of steering files, for editors.")
    ] = False,
) -> None:
    """List the installed processors, or show the parameters, inputs and outputs of some."""
    from billfish.steering import reference
    from billfish.steering.nodes import Place, Text
    from billfish.steering.registry import processor_class, registered
    from billfish.steering.schema import steering_schema

    wanted = [*registered(), *(names or [])] if schema else names or registered()
    classes = {name: processor_class(Text(name, Place("command line"))) for name in wanted}
    if schema:
        print(json.dumps(steering_schema(classes), indent=1))
    elif markdown:
        print(reference.as_markdown(classes))
    elif names:
        print("\n\n".join(reference.as_text(name, cls) for name, cls in classes.items()))
    else:
        width = max(map(len, classes), default=0)
        for name, cls in classes.items():
            print(f"{name:<{width}}  {reference.summary_line(cls)}")
        print("\n`billfish processors NAME` shows one's parameters, inputs and outputs.")
