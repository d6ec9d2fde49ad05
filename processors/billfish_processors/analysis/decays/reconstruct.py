"""ReconstructDecay."""

from functools import partial
from typing import Any

import numpy as np

import billfish as bf
from billfish.declarations import Port
from billfish.store.collection import union
from billfish.variables.expression import Expression
from billfish_processors.analysis.candidates.family import Family
from billfish_processors.analysis.candidates.model import Candidate
from billfish_processors.analysis.decays.strings import Decay, parse_decay
from billfish_processors.analysis.decays.windows import mass_window

CAPPED = "combinatoricsCapped"
CAPPED_MEANING = {CAPPED: "1 if a cap on combinations cost the event candidates, else 0."}


def flag_capped(processor: bf.Processor, batch: bf.Batch, capped: np.ndarray) -> None:
    """Mark and count the events that met a cap. An earlier processor's marks stay."""
    earlier = batch.extra_info.masked(CAPPED)[0] == 1
    batch.extra_info[CAPPED] = capped | earlier
    processor.counts[f"events that met a cap ({CAPPED})"] += int(capped.sum())


class ReconstructDecay(bf.KernelProcessor):
    """Combine particle lists into candidates of a decay, and return how many each event has."""

    sets_on_event = CAPPED_MEANING

    decayString: str | list[str] = bf.parameter(
        ..., "The decay, such as D0:kpi -> K-:good pi+:good, or several decays into one list."
    )
    cut: str | None = bf.parameter(None, "A cut on each candidate, such as 1.8 < M < 1.9.")
    dmID: int = bf.parameter(0, "The first decay's decayModeID; others count on.", ge=0, lt=2**30)
    chargeConjugation: bool = bf.parameter(True, "Reconstruct the conjugate decay too.")
    allowChargeViolation: bool = bf.parameter(False, "Take decays that do not conserve charge.")
    maximumNumberOfCandidates: int = bf.parameter(
        10_000, "The cap on an event's candidates after the cut.", ge=1, le=10**7
    )
    maximumNumberOfTrials: int = bf.parameter(
        300_000, "The cap on the combinations, whole or part, tried in an event.", ge=1, le=10**9
    )

    def __init__(self, name: str | None = None, **parameters: Any) -> None:
        super().__init__(name, **parameters)
        texts = [self.decayString] if isinstance(self.decayString, str) else self.decayString
        self._decays: list[Decay] = []
        for text in texts:
            self._decays.append(self._checked(text))
        mothers = {decay.mother.stored for decay in self._decays}
        if len(mothers) != 1:
            raise bf.BillfishError(
                f"decayString takes decays into one list, and has {sorted(mothers) or 'none'}."
            )
        self._list = mothers.pop()
        self._inputs = list(dict.fromkeys(d.stored for e in self._decays for d in e.daughters))

    def _checked(self, text: str) -> Decay:
        decay = parse_decay(text)
        if not (decay.conserves_charge or self.allowChargeViolation):
            raise bf.BillfishError(
                f"{text!r} does not conserve charge. If that is meant, set allowChargeViolation."
            )
        earlier = [*self._decays, *(d.conjugate for d in self._decays if self.chargeConjugation)]
        if (decay.mother, decay.products) in [(each.mother, each.products) for each in earlier]:
            raise bf.BillfishError(f"{text!r} repeats an earlier decay, or its implied conjugate.")
        return decay

    def ports(self) -> list[tuple[str, str, Port]]:
        written = Port("writes", Candidate, sets={"decayModeID": "Which of the decays it is."})
        read = [("decayString", name, Port("reads", bf.Particle)) for name in self._inputs]
        return [*read, ("decayString", self._list, written)]

    def expressions(self) -> list[tuple[str, str, str | None]]:
        return [("cut", self.cut, self._list)] if self.cut else []

    def begin(self) -> None:
        from billfish_processors.analysis.decays.plan import Plan

        self._cut = Expression(self.cut or "1", self.aliases)
        self._plan = Plan(self._decays, self.dmID, self.chargeConjugation)
        self._plan.channels["mass"] = mass_window(
            self._cut.tree, self._decays[0].mother.species.mass
        )
        super().begin()

    def process_batch(self, batch: bf.Batch) -> np.ndarray:
        from billfish_processors.analysis.candidates import tables
        from billfish_processors.analysis.candidates.records import CANDIDATE
        from billfish_processors.analysis.decays.combiner import make_candidates
        from billfish_processors.analysis.decays.plan import half_of

        lists = [batch[name] for name in self._inputs]
        family, daughters = Family(lists), union(lists)
        table = tables.table_of(family)
        more_sources = tables.mark_sources(family, table, len(batch))
        # The last entry takes what the lists' owners hold beside the family.
        new_rows = np.full(len(table) + 1, -1)
        new_rows[family.members(daughters)] = np.arange(len(daughters))

        def listed(records: np.ndarray, rows: np.ndarray) -> bf.Collection:
            link = partial(tables.daughters_link, records, rows, daughters, new_rows)
            made = tables.collection_of(records, rows, len(batch), {"daughters": link})
            made.extra_info["decayModeID"] = records["channel"][rows]
            return made

        halves = [
            half_of(table, family.members(batch[name.stored]), name, len(batch))
            for name in self._plan.lists
        ]
        capped, kept = np.zeros(len(batch), bool), []
        no_beams = np.full((len(batch), 4), np.nan)
        for found in self._plan.combinations(
            table, more_sources, halves, no_beams, self.maximumNumberOfTrials, capped
        ):
            records, rows = np.empty(len(found), CANDIDATE), np.arange(len(found))
            make_candidates(table, self._plan.channels, found, records)
            if self.cut and len(records):
                rows = rows[self._cut.passes(batch, listed(records, rows))]
            kept.append(records.take(rows[self._within_cap(found["event"][rows], capped)]))
        records = tables.joined(kept)
        batch[self._list] = made = listed(records, np.arange(len(records)))
        # Only a cut may do without the daughters, and a rehearsal must reach their kernel.
        made.link("daughters")
        self.counts["candidates"] += len(made)
        flag_capped(self, batch, capped)
        return made.counts

    def _within_cap(self, events: np.ndarray, capped: np.ndarray) -> np.ndarray:
        """Which candidates stay. `events` never fall."""
        cap, over = self.maximumNumberOfCandidates, np.zeros(len(events), bool)
        over[cap:] = events[cap:] == events[:-cap]
        capped[events[over]] = True
        return ~over
