"""ModeSelector."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

import billfish as bf
from billfish.declarations import Port
from billfish_processors.upsilon.mode_selector import names, truth
from billfish_processors.upsilon.mode_selector.raw_features import raw_features
from billfish_processors.upsilon.mode_selector.reading import SlotReader
from billfish_processors.upsilon.mode_selector.scores import CONFIDENT_SCORE, Scores, score
from billfish_processors.upsilon.mode_selector.slots import Slots

if TYPE_CHECKING:
    from billfish.conditions.run import Run
    from billfish_processors.upsilon.mode_selector.networks import Pair

_SCORE = "The probability of the best tag's mode: positive for a B+ and negative for a B0."
_OF_CANDIDATES = {
    names.RANK: "From 1 in each list, among the representatives of its slots.",
    names.MODE_PROBABILITY: "The probability of its mode, in the predicted sector.",
}
_FEATURE_KEYS = [f"modeSelector_feat_{index:04d}" for index in range(names.RAW_SIZE)]
_TRUTH_PREFIX = "modeSelector_tr_"
_PAYLOAD_PARAMETERS = {"category": "payload_cat_model", "main": "payload_main_model"}
_NEWER_CONTRACTS_PROBED = 10

#: An outcome gives a warning above this share of the confident events. Fallbacks may also be
#: this many times as common as in the training, whose mix of events was another.
_TOLERATED_SHARE, _TOLERATED_FACTOR = 0.001, 3
_CONFIDENT = "confident events"
_OUTCOMES = ("without a candidate of the predicted type", "whose likeliest mode has no candidate")


class ModeSelector(SlotReader):
    """Say whether an event is B0, B+ or continuum, and which hadronic candidate is the true tag.

    Two networks look at all of the FEI's candidates at once. Events without any get no outputs.
    """

    payload_cat_model: str | None = bf.payload(
        None, f"Another payload than {names.payload_name('category')}."
    )
    payload_main_model: str | None = bf.payload(
        None, f"Another payload than {names.payload_name('main')}."
    )
    cat_model_path: Path | None = bf.parameter(
        None, "A weightfile of billfish or basf2, in place of the category network's payload."
    )
    main_model_path: Path | None = bf.parameter(None, "The same for the main network.")
    output_variable: str = bf.parameter("BplusScore", "The key of the score.", min_length=1)
    training_mode: bool = bf.parameter(
        False, "Set the 1644 features and truth values on the event, in place of any score."
    )
    skip_nn_evaluation: bool = bf.parameter(
        False, "Load no networks, and set placeholders. For debugging and timing."
    )
    store_fei_calib_weight: bool = bf.parameter(
        False, f"Set {names.CALIBRATION_WEIGHT} on simulated events."
    )
    debug: bool = bf.parameter(False, "Print the features and outputs of the first events.")
    debug_max_events: int = bf.parameter(10, "How many events with candidates it prints.", ge=0)

    sets_on_event = {"BplusScore": _SCORE, **names.CATEGORY_KEYS}

    def __init__(self, name: str | None = None, **parameters: Any) -> None:
        super().__init__(name, **parameters)
        keys = dict(names.CATEGORY_KEYS)
        if self.training_mode:
            keys = dict.fromkeys(_FEATURE_KEYS, "An entry of the raw feature vector.")
            keys |= {_TRUTH_PREFIX + key: text for key, text in truth.TRAINING_VALUES.items()}
        if self.store_fei_calib_weight:
            keys[names.CALIBRATION_WEIGHT] = "The calibration factor of the likeliest candidate."
        if self.output_variable in keys:
            raise bf.BillfishError(
                f"{self.name}: output_variable cannot be {self.output_variable}, another output."
            )
        own = {} if self.training_mode else {self.output_variable: _SCORE}
        vars(self)["sets_on_event"] = own | keys

    @property
    def truth_inputs(self) -> Mapping[str, str]:
        if self.training_mode:
            return names.TRAINING_TRUTH
        return names.TAG_TRUTH if self.store_fei_calib_weight else {}

    @property
    def sets_on_candidates(self) -> Mapping[str, str]:
        of_training = {names.SIGNAL_SLOT: "The input_id of a representative that is signal."}
        return of_training if self.training_mode else _OF_CANDIDATES

    @property
    def _sources(self) -> dict[str, Path | str]:
        """The file or the payload of each network that it needs."""
        if self.training_mode or self.skip_nn_evaluation:
            return {}
        given = {
            "category": self.cat_model_path or self.payload_cat_model,
            "main": self.main_model_path or self.payload_main_model,
        }
        return {role: source or names.payload_name(role) for role, source in given.items()}

    def ports(self) -> list[tuple[str, str, Port]]:
        payloads = [
            (_PAYLOAD_PARAMETERS[role], source, Port("payload"))
            for role, source in self._sources.items()
            if isinstance(source, str)
        ]
        return [each for each in super().ports() if each[2].role != "payload"] + payloads

    def begin(self) -> None:
        super().begin()
        self._pair: Pair | None = None
        #: What the pair was loaded from: paths, and payloads with their checksums.
        self._loaded: object = None
        if self.skip_nn_evaluation and not self.training_mode:
            self.log.warning("skip_nn_evaluation is on: all outputs are placeholders.")
        for role, source in self._sources.items():
            if source == getattr(self, _PAYLOAD_PARAMETERS[role]):
                self.log.warning(
                    "The %s network is named as %r. Left unnamed, it would follow from the "
                    "contract version, and the globaltag alone would choose the training.",
                    *(role, source),
                )

    def begin_run(self, run: "Run") -> None:
        from billfish_processors.upsilon.mode_selector.networks import load_pair

        found = {r: run.payload(s) if isinstance(s, str) else s for r, s in self._sources.items()}
        if found and found != self._loaded:
            self._pair, self._loaded = load_pair(found), found
            self.log.info("The networks are those of the training %r.", self._pair.name)
            if not all(isinstance(source, Path) for source in found.values()):
                self._warn_of_newer_contracts(run)

    def process_batch(self, batch: bf.Batch) -> None:
        slots = self.read_slots(batch)
        outputs = self._expose(batch, slots) if self.training_mode else self._infer(batch, slots)
        if self.store_fei_calib_weight:
            outputs[names.CALIBRATION_WEIGHT] = truth.reconstructed_weights(slots)
        for key, values in outputs.items():
            batch.extra_info.set(key, values, slots.events["position"])
        if self.debug:
            self._print(batch, slots, outputs)

    def end(self) -> None:
        super().end()
        usual = self._pair.fallback_share if self._pair else 0
        for outcome, allowance in zip(_OUTCOMES, (_TOLERATED_FACTOR * usual, 0), strict=True):
            count, confident = self.counts[f"{_CONFIDENT} {outcome}"], self.counts[_CONFIDENT]
            if count > (_TOLERATED_SHARE + allowance) * confident:
                self.log.warning(
                    "Of %s events with |%s| > %g, there are %s %s. The networks may not suit "
                    "these candidates.",
                    *(
                        f"{confident:,}",
                        self.output_variable,
                        CONFIDENT_SCORE,
                        f"{count:,}",
                        outcome,
                    ),
                )

    def _infer(self, batch: bf.Batch, slots: Slots) -> dict[str, np.ndarray]:
        from billfish_processors.upsilon.mode_selector.networks import placeholders

        if self._pair is None:
            categories, classes = placeholders(slots)
        else:
            experiment, known = batch.experiment, self._pair.experiments
            if known and experiment not in known:
                self.counts[f"events of experiment {experiment} taken as {known[0]}"] += len(slots)
                experiment = known[0]
            categories, classes = self._pair.evaluate(slots, experiment)
        scores = score(slots, categories, classes)
        self._count(scores)
        self.set_on_slots(batch, slots, names.RANK, scores.rank, np.ones_like(scores.predicted))
        self.set_on_slots(
            batch, slots, names.MODE_PROBABILITY, scores.probability, scores.predicted
        )
        of_categories = dict(zip(names.CATEGORY_KEYS, categories.T, strict=True))
        return {self.output_variable: scores.score} | of_categories

    def _expose(self, batch: bf.Batch, slots: Slots) -> dict[str, np.ndarray]:
        signal = slots.values["isSignal"] == 1
        self.set_on_slots(batch, slots, names.SIGNAL_SLOT, slots.input_id, signal)
        values = {_TRUTH_PREFIX + key: each for key, each in truth.training_values(slots).items()}
        return dict(zip(_FEATURE_KEYS, raw_features(slots), strict=True)) | values

    def _count(self, scores: Scores) -> None:
        confident = scores.confident
        self.counts["events with candidates"] += len(confident)
        self.counts[_CONFIDENT] += int(confident.sum())
        for outcome, events in zip(
            _OUTCOMES, (scores.fell_back, scores.lacks_top_mode), strict=True
        ):
            self.counts[f"events {outcome}"] += int(events.sum())
            self.counts[f"{_CONFIDENT} {outcome}"] += int(np.sum(events & confident))

    def _warn_of_newer_contracts(self, run: "Run") -> None:
        for contract in range(names.CONTRACT + 1, names.CONTRACT + 1 + _NEWER_CONTRACTS_PROBED):
            if run.has_payload(newer := names.payload_name("category", contract)):
                self.log.warning(
                    "The globaltags also hold %s, of a newer contract. Upgrade billfish to use it.",
                    newer,
                )

    def _print(self, batch: bf.Batch, slots: Slots, outputs: Mapping[str, np.ndarray]) -> None:
        shown = np.arange(min(len(slots), self.debug_max_events - self.counts["events printed"]))
        self.counts["events printed"] += len(shown)
        for event, raw in enumerate(raw_features(slots.take(shown)).T):
            number = batch.event[slots.events["position"][event]]
            features = ", ".join(f"{index}: {raw[index]:.6g}" for index in np.flatnonzero(raw))
            results = ", ".join(
                f"{key} = {values[event]:.6g}"
                for key, values in outputs.items()
                if not key.startswith("modeSelector_feat_")
            )
            print(
                f"{self.name}: experiment {batch.experiment}, run {batch.run}, event {number}\n"
                f"  features other than 0: {features}\n  outputs: {results}"
            )
