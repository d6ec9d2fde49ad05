"""From two particle lists to slots, alike in training and in use."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property

import numpy as np

import billfish as bf
from billfish.declarations import Port
from billfish.variables.expression import Expression
from billfish_processors.analysis.candidates.model import Candidate
from billfish_processors.generic.merge import merged
from billfish_processors.upsilon.dstar_veto import DstarVeto
from billfish_processors.upsilon.mode_selector import names, preselection
from billfish_processors.upsilon.mode_selector.slots import Slots, fill_slots, input_ids, taken

_REMEDY = "Include the steering mode-selector-inputs first, or fei-ntuple for an ntuple."
#: The processors that must have seen each candidate, by a key that they always set.
_EARLIER_STEPS = {"cosTBTO": "ContinuumSuppression", "Dstp_deltaMassDiff": "DstarVeto"}

_SEEN, _WITHOUT_SLOT = "candidates", "candidates left out for a decayModeID without a slot"
_VIOLATING = "candidates outside the training's preselection"
_WITHOUT_CONTEXT = "representatives taken without their context"
_INCOMPLETE = "events with candidates that lack an event shape"
#: With fewer candidates, a strip beside a limit may be empty by chance.
_ENOUGH_TO_SEE_LIMITS = 2000


class SlotReader(bf.Processor):
    """The base of the processors that see events as slots."""

    bp_list: bf.Reads = bf.reads(
        "B+:tag", bf.Particle, "The hadronic B+ candidates.", remedy=_REMEDY
    )
    b0_list: bf.Reads = bf.reads(
        "B0:tag", bf.Particle, "The hadronic B0 candidates.", remedy=_REMEDY
    )
    addDstarVetoReco: bool = bf.parameter(
        True, "Run DstarVeto with its defaults first. Say false if the candidates have its values."
    )
    apply_preselection: bool = bf.parameter(
        True, "Leave out candidates that fail the training's cuts. basf2 only warns of them."
    )

    use_context: bool = bf.parameter(
        True, "Use the FEI's rivals and TagContext's values, where the candidates have them."
    )

    @property
    def truth_inputs(self) -> Mapping[str, str]:
        return {}

    @property
    def sets_on_candidates(self) -> Mapping[str, str]:
        return {}

    @property
    def _lists(self) -> dict[str, str]:
        return {"bp_list": self.bp_list, "b0_list": self.b0_list}

    @cached_property
    def _veto(self) -> DstarVeto:
        return DstarVeto(self.name, particleLists=list(self._lists.values()))

    def ports(self) -> list[tuple[str, str, Port]]:
        own = [
            (key, name, replace(port, sets=self.sets_on_candidates) if key in self._lists else port)
            for key, name, port in super().ports()
        ]
        vetos = self._veto.ports() if self.addDstarVetoReco else []
        return own + [("addDstarVetoReco", name, port) for _, name, port in vetos]

    def expressions(self) -> list[tuple[str, str, str | None]]:
        of_candidates = self._variables({**names.CANDIDATE_INPUTS, **self.truth_inputs})
        needed = [text for name, text in of_candidates.items() if name not in names.VETO_FITS]
        listed: list[tuple[str, str, str | None]] = [
            (key, text, name) for key, name in self._lists.items() for text in needed
        ]
        shapes = self._variables(names.EVENT_INPUTS).values()
        vetos = self._veto.expressions() if self.addDstarVetoReco else []
        listed += [("addDstarVetoReco", text, name) for _, text, name in vetos]
        return [*listed, *(("bp_list", text, None) for text in shapes)]

    def begin(self) -> None:
        of_candidates = {**names.CANDIDATE_INPUTS, **names.CONTEXT_INPUTS, **self.truth_inputs}
        self._of_candidates, self._of_events = (
            {name: Expression(text, self.aliases) for name, text in self._variables(each).items()}
            for each in (of_candidates, names.EVENT_INPUTS)
        )
        self.near_limits = bf.Histogram((len(preselection.LIMITS), 0, len(preselection.LIMITS)))
        if self.addDstarVetoReco:
            self._veto.begin()

    def read_slots(self, batch: bf.Batch) -> Slots:
        if self.addDstarVetoReco:
            self._veto.process_batch(batch)
            self.counts.update(self._veto.counts)
            self._veto.counts.clear()
        position, candidates = self._candidates(batch)
        has_slot, violating = candidates["input_id"] >= 0, preselection.violating(candidates)
        self._require_earlier_steps(batch, has_slot & ~violating)
        used = has_slot & ~violating if self.apply_preselection else has_slot
        events = {name: _numbers(each.evaluate(batch)) for name, each in self._of_events.items()}
        events |= {"experiment": np.full(len(batch), batch.experiment), "weight": batch.weight}
        slots = fill_slots(position[used], taken(candidates, used), events)
        self.counts[_SEEN] += len(position)
        self.counts[_WITHOUT_SLOT] += int(np.sum(~has_slot))
        self.counts[_VIOLATING] += int(violating.sum())
        self.counts[_WITHOUT_CONTEXT] += int(np.sum(~slots.values["has_context"]))
        shapes = [slots.events[name] for name in names.EVENT_SHAPES]
        self.counts[_INCOMPLETE] += int(np.isnan(shapes).any(axis=0).sum())
        near = preselection.near_limits(candidates)
        self.near_limits.fill(np.arange(len(near)), weight=near)
        return slots

    def set_on_slots(
        self, batch: bf.Batch, slots: Slots, key: str, values: np.ndarray, where: np.ndarray
    ) -> None:
        """Set ExtraInfo on the representatives that `where` marks."""
        rows, charged, neutral = slots.values["row"], where & slots.charged, where & ~slots.charged
        batch[self.bp_list].extra_info.set(key, values[charged], rows[charged])
        first_neutral = len(batch[self.bp_list])
        batch[self.b0_list].extra_info.set(key, values[neutral], rows[neutral] - first_neutral)

    def end(self) -> None:
        seen = self.counts[_SEEN]
        if violating := self.counts[_VIOLATING]:
            self.log.warning(
                "%s of %s candidates fail the training's preselection (%s), and %s. "
                "The steering prepare-tags applies it.",
                *(f"{violating:,}", f"{seen:,}", ", ".join(map(str, preselection.LIMITS))),
                "were left out" if self.apply_preselection else "make their events' scores wrong",
            )
        near = zip(preselection.LIMITS, self.near_limits.counts[1:-1], strict=True)
        if seen >= _ENOUGH_TO_SEE_LIMITS and (cut := [str(each) for each, n in near if not n]):
            self.log.warning(
                "No candidate is near the training's %s. The networks need all candidates that "
                "pass its preselection, so apply tighter cuts afterwards.",
                " or ".join(cut),
            )

    def _require_earlier_steps(self, batch: bf.Batch, wanted: np.ndarray) -> None:
        """The check before the job does not know which of the lists a key is set on."""
        parts = np.split(wanted, [len(batch[self.bp_list])])
        for name, own in zip(self._lists.values(), parts, strict=True):
            objects = batch[name]
            # An ntuple cannot tell a missing value from NaN.
            keys = _EARLIER_STEPS if issubclass(objects.type, Candidate) else ()
            for key in (key for key in keys if key not in self.aliases):
                for row in np.flatnonzero(own & ~objects.extra_info.masked(key)[1])[:1]:
                    raise bf.BillfishError(
                        f"{self.name}: in event {batch.event[objects.event_index[row]]}, a "
                        f"candidate of {name!r} has no {key}. Run {_EARLIER_STEPS[key]} on both "
                        "lists, in every event."
                    )

    def _variables(self, inputs: Mapping[str, str]) -> dict[str, str]:
        return {name: name if name in self.aliases else text for name, text in inputs.items()}

    def _candidates(self, batch: bf.Batch) -> tuple[np.ndarray, dict[str, np.ndarray]]:
        """The event and the inputs of each B+ candidate, and then of each B0 candidate."""
        lists = [batch[name] for name in self._lists.values()]
        # On both lists at once, since most of an expression's cost is fixed.
        both = merged(lists)
        rows = np.concatenate([both.rows_of(objects) for objects in lists])
        matrix = np.array([each.evaluate(batch, both) for each in self._of_candidates.values()])
        columns = dict(zip(self._of_candidates, _numbers(matrix.take(rows, axis=1)), strict=True))
        position = np.concatenate([objects.event_index for objects in lists])
        expected = np.repeat([names.BPLUS_PDG, names.B0_PDG], [len(objects) for objects in lists])
        for row in np.flatnonzero(abs(columns["PDG"]) != expected)[:1]:
            key, name = list(self._lists.items())[int(row >= len(lists[0]))]
            raise bf.BillfishError(
                f"{self.name}: {key} takes candidates of PDG code ±{expected[row]}, but in event "
                f"{batch.event[position[row]]} {name!r} has one of {columns['PDG'][row]:g}."
            )
        for name in names.VETO_DELTAS:
            columns[name][abs(columns[name]) > names.LARGEST_DELTA] = np.nan
        # These two are never missing where the FEI and TagContext have run.
        lacking = np.isnan(columns["rival_D0_across"] + columns["context_nTracks"])
        columns["has_context"] = ~lacking & self.use_context
        columns["input_id"] = input_ids(columns["PDG"], columns["decayModeID"])
        return position, columns | {"row": np.arange(len(position))}


def _numbers(values: np.ndarray) -> np.ndarray:
    """An infinite value counts as missing."""
    return np.where(np.isfinite(values), values, np.nan)
