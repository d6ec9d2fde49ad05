"""Tells the user's code from billfish's own."""

from types import TracebackType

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
