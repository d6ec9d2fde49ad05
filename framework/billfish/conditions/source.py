"""What a job asks of a place that holds globaltags."""

from abc import ABC, abstractmethod

from billfish.conditions.files import checksum
from billfish.conditions.tag import Entry, Tag
from billfish.errors import BillfishError


class Source(ABC):
    """A folder, database or server. It keeps no file open, so it can be sent to a worker."""

    #: Its path or URL.
    location: str

    @abstractmethod
    def names(self) -> list[str]:
        """The names of its globaltags."""

    @abstractmethod
    def tag(self, name: str) -> Tag:
        """One of the tags that `names` lists."""

    @abstractmethod
    def _stored(self, entry: Entry) -> bytes: ...

    def read(self, entry: Entry) -> bytes:
        """A payload's bytes, which are sure to match the entry's checksum."""
        return self._verified(entry, self._stored(entry))

    def _verified(self, entry: Entry, data: bytes) -> bytes:
        if (found := checksum(data)) != entry.checksum:
            raise BillfishError(
                f"{self.location}: payload {entry.payload!r} revision {entry.revision} is damaged: "
                f"its checksum is {found[:16]}, not {entry.checksum[:16]}."
            )
        return data
