"""The `billfish` command. Commands import what they need when they run, so --help is quick."""

import gc
import importlib
import importlib.metadata
import io
import os
import pkgutil
import signal
import sys
from types import FrameType

import typer

from billfish import cli

app = typer.Typer(
    help="Event processing, vertexing and flavour tagging for particle physics.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)


def _add_commands() -> None:
    """A module of this package is a command if it has a function of its own name, or an `app`."""
    names = [module.name for module in pkgutil.iter_modules(cli.__path__) if module.name != "main"]
    for name in sorted(names, key=lambda name: name != "run"):
        module = importlib.import_module(f"billfish.cli.{name}")
        if hasattr(module, "app"):
            app.add_typer(module.app, name=name)
        elif hasattr(module, name):
            app.command(name)(getattr(module, name))
    # Other packages register functions, whose modules must be quick to import.
    for entry in importlib.metadata.entry_points(group="billfish.commands"):
        app.command(entry.name)(entry.load())


_add_commands()


def _print_version(wanted: bool) -> None:
    if wanted:
        import billfish

        print(f"billfish {billfish.__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: bool = typer.Option(
        False, "--version", callback=_print_version, is_eager=True, help="Show the version."
    ),
) -> None:
    pass


def main() -> None:
    # A job is one thread; BLAS would start one for each core, and they spin while they wait.
    for variable in ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "OMP_NUM_THREADS"):
        os.environ.setdefault(variable, "1")
    # So would the allocator of pyarrow, which awkward imports.
    os.environ.setdefault("JE_ARROW_MALLOC_CONF", "background_thread:false")
    if isinstance(sys.stdout, io.TextIOWrapper):
        # What is printed may be saved and read back as steering, whatever the locale.
        sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")
    # Imports make many objects and little garbage, and the loop collects after each batch.
    gc.set_threshold(200_000)
    for number in signal.Signals:
        # One that is ignored, as under nohup, stays so.
        if number.name in ("SIGTERM", "SIGHUP") and signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, _terminate)
    try:
        app(prog_name="billfish")
    except Exception as error:
        from billfish.loop.blame import describe

        print(describe(error), file=sys.stderr)
        sys.exit(1)
    except _Terminated as terminated:
        sys.exit(128 + terminated.args[0])
    finally:
        # Spares the interpreter a last search for cycles among everything that was imported.
        gc.freeze()


class _Terminated(BaseException):
    """Unwinds like Ctrl-C, so that a batch system's SIGTERM also leaves no partial output."""


def _terminate(number: int, frame: FrameType | None) -> None:
    raise _Terminated(number)
