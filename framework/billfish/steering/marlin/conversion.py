"""From one Marlin job, or a chain of them, to one steering file."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from billfish.errors import BillfishError, suggestion
from billfish.steering.marlin import chain_steps, general, lcfiplus, tagging, track_cuts, vertexing
from billfish.steering.marlin.conditions import as_cut
from billfish.steering.marlin.draft import Draft, Unmappable, log_level
from billfish.steering.marlin.notes import Notes, printable
from billfish.steering.marlin.reading import MarlinJob, MarlinProcessor, Overrides
from billfish.steering.nodes import Budget, Text
from billfish.steering.splice import find_steering
from billfish.steering.values import plain
from billfish.steering.yaml_text import parse_file

MAPPINGS: dict[str, Callable[[Draft], None]] = {
    "EventSelector": general.event_selector,
    "LCIOOutputProcessor": general.lcio_output,
    "SelectReconstructedParticle": general.select_particles,
    "SatoruJetFinderProcessor": general.satoru_jet_finder,
    "FastJetProcessor": general.fastjet,
    "RPCutProcessor": track_cuts.rp_cut,
    "PerEventIPFitterProcessor": vertexing.ip_fitter,
    "ConversionTagger": vertexing.conversion_tagger,
    "ZVTOP_ZVRESProcessor": vertexing.zvres,
    "FlavourTagInputsProcessor": tagging.tag_inputs,
    "FlavourTag": tagging.flavour_tag,
    "VertexChargeProcessor": tagging.vertex_charge,
    "TrueAngularJetFlavourProcessor": tagging.true_jet_flavour,
    "LcfiplusProcessor": lcfiplus.lcfiplus,
}
_UNNEEDED = {
    "AIDAProcessor": "not needed, since histograms go to the job's output",
    "Statusmonitor": "not needed, since every job shows its progress",
    "InitializeDD4hep": "not needed, since no processor uses a geometry",
    "DSTCollectionProcessor": "not needed, since the tags are ExtraInfo of the jets",
}
_JET_COLUMNS = {"jet": "index", **{name: name for name in ("px", "py", "pz", "energy")}}
_VERTEX_COLUMNS = ["jet", "x", "y", "z", "chi2", "ndf", "ntracks", "mass"]


@dataclass(frozen=True)
class Conversion:
    #: The steering file's text, which begins with the notes as comments.
    text: str
    notes: Notes


def convert(
    paths: Sequence[Path],
    overrides: Iterable[str] = (),
    renamed: Mapping[str, str] | None = None,
    tagger: str = "deep",
) -> Conversion:
    """`overrides` are Marlin's, such as constant.Energy=250; `renamed` renames collections."""
    _require([tagger], set(chain_steps.TAGGERS), "--tagger: there is no tagger")
    notes, parsed = Notes(), _parsed(overrides)
    jobs = [MarlinJob(path, parsed, notes) for path in paths]
    draft = Draft(renamed or {}, notes, tagger)
    for job in jobs:
        general.job_globals(draft, job.globals, job is jobs[0])
        draft.returning = {}
        for processor in job.processors.values():
            _map(draft, processor, job)
    writers = [each for each in jobs[-1].processors.values() if each.type == "LCIOOutputProcessor"]
    general.finish_output(draft, len(writers))
    general.tell_jet_finders_apart(draft)
    _require(renamed or {}, draft.marlin_names, "--rename: no mapped processor uses")
    owners = {"constant", "global", *(name for job in jobs for name in job.processors)}
    _require(parsed, owners, "--set: no job runs a processor")
    constants = {name for job in jobs for name in job.constants}
    _require(parsed.get("constant", {}), constants, "no job has a constant")
    return Conversion(_text(draft, paths), notes)


def _parsed(overrides: Iterable[str]) -> Overrides:
    parsed: dict[str, dict[str, str]] = {}
    for override in overrides:
        target, equals, value = override.partition("=")
        owner, _, key = target.partition(".")
        if not (equals and key):
            raise BillfishError(
                f"{override!r} is none of constant.Name=VALUE, global.Key=VALUE "
                "and Processor.Key=VALUE."
            )
        parsed.setdefault(owner, {})[key] = value
    return parsed


def _require(given: Iterable[str], known: set[str], what: str) -> None:
    for name in given:
        if name not in known:
            raise BillfishError(f"{what} {name!r}. {suggestion(name, known)}")


def _map(draft: Draft, processor: MarlinProcessor, job: MarlinJob) -> None:
    try:
        if processor.type not in MAPPINGS:
            raise Unmappable(_UNNEEDED.get(processor.type, "billfish has no counterpart"))
        draft.source = processor
        controls = {"if": _condition(draft, job), "log_level": log_level(processor.parameters)}
        draft.controls = {key: value for key, value in controls.items() if value}
        MAPPINGS[processor.type](draft)
        processor.parameters.leave_out_unread()
    except Unmappable as reason:
        draft.notes.leave_out(processor.place, f"{processor.name} ({processor.type}): {reason}.")


def _condition(draft: Draft, job: MarlinJob) -> str | None:
    unmapped = []

    def renamed(name: Text) -> str:
        processor = name if name in job.processors else name.rpartition(".")[0] or name
        if processor not in job.processors:
            hint = suggestion(processor, ["true", "false", *job.processors])
            raise name.place.error(f"the condition names no processor that runs: {name!r}. {hint}")
        if name not in draft.returning:
            unmapped.append(name)
        return draft.returning.get(name, name)

    cut = as_cut(draft.source.conditions, renamed)
    if not unmapped:
        return cut
    draft.notes.leave_out(
        unmapped[0].place,
        f"the condition of {draft.source.name}, {cut}: no earlier mapped processor returns "
        f"{unmapped[0]}, so it is false until you write another.",
    )
    return "false"


def _text(draft: Draft, paths: Sequence[Path]) -> str:
    steering = dict(draft.settings)
    if draft.of_type("FlavourTag", *chain_steps.FINDERS):
        shipped = parse_file(find_steering("flavour-tag"), Budget())
        steering["globaltags"] = [str(tag) for tag in shipped.items_of("globaltags")]
    steering["processors"] = draft.entries
    if tables := _tables(draft):
        steering["tables"] = tables
    title = printable(f"Converted from {', '.join(path.name for path in paths)}.")
    comments = "".join(f"# {line}\n" for line in [title, *draft.notes.lines()])
    body = yaml.dump(
        plain(steering), Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=100
    )
    return f"{comments}\n{body}"


def _tables(draft: Draft) -> dict[str, Any]:
    """A table is named for its collection only where there are several of its kind."""
    jets = dict.fromkeys(entry["jets"] for entry in draft.entries if _describes_jets(entry))
    vertices = [entry["vertices"] for entry in draft.of_type(*chain_steps.FINDERS)]
    tables: dict[str, Any] = {
        kind if len(names) == 1 else name: {"collection": name, "columns": columns}
        for kind, names, columns in (
            ("jets", jets, _JET_COLUMNS),
            ("vertices", vertices, _VERTEX_COLUMNS),
        )
        for name in names
    }
    return tables | {"events": {}} if vertices else tables


def _describes_jets(entry: dict[str, Any]) -> bool:
    return "jets" in entry and entry["type"] != "JetFinder"


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def represent_list(self, data: Any) -> yaml.SequenceNode:
        on_one_line = all(isinstance(item, int | float) for item in data)
        return self.represent_sequence("tag:yaml.org,2002:seq", data, on_one_line)


_Dumper.add_representer(list, _Dumper.represent_list)
