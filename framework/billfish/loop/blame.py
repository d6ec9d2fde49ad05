"""Where an error arose: in the user's code or in billfish's own, and in which events."""

import traceback
from types import TracebackType

from billfish.errors import BillfishError, MissingName

#: The modules that call into a user's processor, or load its file.
_CALLERS = ("billfish.loop.step", "billfish.steering.registry")


def is_own_module(name: str) -> bool:
    return name.partition(".")[0] in ("billfish", "billfish_processors")


def users_traceback(error: BaseException) -> TracebackType | None:
    """The part of the traceback that begins in the user's code, if billfish called such code."""
    entry, caller = error.__traceback__, ""
    while entry is not None:
        module = entry.tb_frame.f_globals.get("__name__", "")
        if caller in _CALLERS and not is_own_module(module) and module != "contextlib":
            return entry
        entry, caller = entry.tb_next, module
    return None


def mark_events(error: BaseException, file: int, entries: range) -> None:
    vars(error)["_billfish_events"] = file, entries


def marked_events(error: BaseException) -> tuple[int, range] | None:
    """The input and the entries that a processor was working on, if one raised this."""
    return vars(error).get("_billfish_events")


class WorkerTraceback(Exception):
    """The cause of an error that a worker raised: what `describe` made of it there."""


def describe(error: Exception) -> str:
    """A short message for a user's mistake; a traceback for an error in code."""
    notes = getattr(error, "__notes__", [])
    if isinstance(error.__cause__, WorkerTraceback):
        told = str(error.__cause__)
        return "\n".join([told, *(note for note in notes if note not in told)])
    users = users_traceback(error)
    if isinstance(error, BillfishError) and not (users and isinstance(error, MissingName)):
        return "\n".join([f"billfish: error: {error}", *notes])
    # A syntax error shows its own place, and has no frame in the user's file.
    shown = None if isinstance(error, SyntaxError) else error.__traceback__
    return "".join(traceback.format_exception(None, error, users or shown)).rstrip()
