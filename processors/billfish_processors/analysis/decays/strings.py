"""Names of particle lists, such as `K-:good`, and decay strings, such as `D0:kpi -> K- pi+`."""

import re
from dataclasses import dataclass
from functools import cached_property

from billfish.errors import BillfishError
from billfish_processors.analysis.candidates import MOST_DAUGHTERS
from billfish_processors.analysis.decays.species import NEUTRINOS, Species, species_named

#: What a decay string may declare missing, with the bits of mcErrors that this forgives.
MISSING = {"?nu": 8, "?gamma": 16, "...": 32 | 64}

_LABEL = re.compile(r"\w*")
_UNSUPPORTED = {
    r"[\[\]]": "brackets nest decays. Reconstruct the inner decay first, and name its list here",
    r"=direct=>|=norad=>|=exact=>|=>|-->": "the only arrow is ->",
    r"[\^@]|\(misID\)|\(decay\)|\?addbrems": "the marks ^, @, (misID), (decay) and ?addbrems "
    "are not supported",
}


@dataclass(frozen=True)
class ListName:
    """A species with a label. `K+:good` and `K-:good` are the two halves of one list."""

    species: Species
    label: str = ""

    def __str__(self) -> str:
        return f"{self.species.name}:{self.label}" if self.label else self.species.name

    @property
    def conjugate(self) -> "ListName":
        return ListName(self.species.conjugate, self.label)

    @cached_property
    def stored(self) -> str:
        """The collection that holds both halves: the positive one's name, or the particle's."""
        negative = (self.species.charge or self.species.pdg) < 0
        return str(self.conjugate if negative else self)


@dataclass(frozen=True)
class Decay:
    """A channel. Its charge conjugate is implied."""

    mother: ListName
    #: The daughters that are seen, so without neutrinos.
    daughters: tuple[ListName, ...]
    #: The bits of mcErrors for what the string declares missing.
    forgiven: int = 0

    def __str__(self) -> str:
        missing = (word for word, bits in MISSING.items() if self.forgiven & bits)
        return " ".join([str(self.mother), "->", *map(str, self.daughters), *missing])

    @property
    def conjugate(self) -> "Decay":
        daughters = tuple(daughter.conjugate for daughter in self.daughters)
        return Decay(self.mother.conjugate, daughters, self.forgiven)

    @property
    def products(self) -> list[str]:
        """The daughters, in an order that does not depend on how they were written."""
        return sorted(map(str, self.daughters))

    @property
    def conserves_charge(self) -> bool:
        return self.mother.species.charge == sum(each.species.charge for each in self.daughters)


def parse_list_name(text: str) -> ListName:
    name, _, label = text.strip().partition(":")
    if not _LABEL.fullmatch(label):
        raise BillfishError(f"the label in {text!r} may hold only letters, digits and _.")
    return ListName(species_named(name), label)


def parse_decay(text: str) -> Decay:
    """A decay string in basf2's notation. A neutrino among the daughters counts as `?nu`."""
    for pattern, cause in _UNSUPPORTED.items():
        if re.search(pattern, text):
            raise BillfishError(f"in {text!r}, {cause}.")
    sides = [side.split() for side in text.split("->")]
    if len(sides) != 2 or len(sides[0]) != 1:
        raise BillfishError(f"{text!r} is no decay string, such as 'D0:kpi -> K-:good pi+:good'.")
    forgiven, daughters = 0, []
    for word in sides[1]:
        if word in MISSING:
            forgiven |= MISSING[word]
        elif abs((daughter := parse_list_name(word)).species.pdg) in NEUTRINOS:
            forgiven |= MISSING["?nu"]
        else:
            daughters.append(daughter)
    if not 1 <= len(daughters) <= MOST_DAUGHTERS:
        raise BillfishError(f"{text!r} needs from 1 to {MOST_DAUGHTERS} daughters that are seen.")
    return Decay(parse_list_name(sides[0][0]), tuple(daughters), forgiven)
