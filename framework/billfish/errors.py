"""Errors that are the user's to mend. The command line prints them without a traceback."""

import difflib
from collections.abc import Iterable


class BillfishError(Exception):
    """A mistake in what the user gave: its message names the file, the place and the cause."""


class MissingName(BillfishError, KeyError):
    """A collection, column or ExtraInfo key that does not exist."""

    def __str__(self) -> str:
        # KeyError would print the message's repr.
        return str(self.args[0])


def suggestion(name: str, valid: Iterable[str]) -> str:
    """A sentence that gives the nearest valid name, or all of them if none is near."""
    names = sorted(valid)
    by_lower_case = {candidate.lower(): candidate for candidate in names}
    close = difflib.get_close_matches(name.lower(), by_lower_case, n=1)
    if close:
        return f"Did you mean {by_lower_case[close[0]]!r}?"
    return f"Choose from: {', '.join(names)}." if names else "There is none to choose from."
