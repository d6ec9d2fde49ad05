"""Rules such as "drop *" and "keep Jets", which choose the collections of an event file."""

from collections.abc import Sequence
from fnmatch import fnmatchcase

from billfish.errors import BillfishError


class KeepRules:
    """The last rule that matches a collection decides; with none, it is kept."""

    def __init__(self, rules: Sequence[str]) -> None:
        self._rules: list[tuple[bool, str]] = []
        for rule in rules:
            verb, *patterns = rule.split() or [""]
            if verb not in ("keep", "drop") or not patterns:
                raise BillfishError(f"{rule!r} is not a rule; write 'keep NAME' or 'drop NAME'.")
            self._rules += [(verb == "keep", pattern) for pattern in patterns]

    def keeps(self, *names: str) -> bool:
        """Whether to keep the collection that goes by these names."""
        for keep, pattern in reversed(self._rules):
            if any(fnmatchcase(name, pattern) for name in names):
                return keep
        return True
