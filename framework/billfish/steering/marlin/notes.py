"""What a conversion has to tell: all that it could not map, and all that it read its own way."""

from dataclasses import dataclass, field

from billfish.steering.nodes import Place


@dataclass
class Notes:
    unmapped: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)

    def leave_out(self, place: Place, what: str) -> None:
        self.unmapped.append(f"{place}: {what}")

    def remark(self, place: Place, what: str) -> None:
        self.remarks.append(f"{place}: {what}")

    def lines(self) -> list[str]:
        """Each is one line of printable text, whatever the files held."""
        lines = []
        for heading, notes in (("Not mapped:", self.unmapped), ("To review:", self.remarks)):
            if notes:
                lines += [heading, *(f"  {note}" for note in dict.fromkeys(notes))]
        return [printable(line) for line in lines]


def printable(text: str) -> str:
    return "".join(character if character.isprintable() else " " for character in text)
