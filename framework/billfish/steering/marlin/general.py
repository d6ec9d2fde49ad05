"""Marlin's globals, its own processors, and the jet finders."""

from pathlib import Path

from billfish.steering.marlin.draft import Draft, Unmappable, log_level
from billfish.steering.marlin.parameters import Parameters
from billfish.steering.marlin.vertexing import particles
from billfish.variables.parser import MAX_LENGTH

_UNNEEDED_GLOBALS = {
    "GearXMLFile": "no geometry is needed, and the magnetic field comes from the input",
    "LCIOReadCollectionNames": "collections are decoded only when they are used",
    "OutputSteeringFile": "the output records its steering; see also billfish check --resolved",
}


def job_globals(draft: Draft, given: Parameters, is_first: bool) -> None:
    """Of several jobs, the first gives the input and the range of events."""
    limit = given.integer("MaxRecordNumber")
    settings = {
        "LCIOInputFiles": ("input", given.words("LCIOInputFiles") if is_first else None),
        "MaxRecordNumber": ("max_events", limit and max(limit, 0)),
        "SkipNEvents": ("skip_events", given.integer("SkipNEvents")),
        "RandomSeed": ("seed", given.integer("RandomSeed")),
        "Verbosity": ("log_level", log_level(given)),
    }
    for key, (ours, value) in settings.items():
        if value and is_first:
            draft.settings[ours] = value
        elif value and draft.settings.get(ours) != value:
            given.leave_out(key, "the first job's globals hold for the whole chain")
    if limit and is_first:
        given.remark("MaxRecordNumber", "max_events counts events alone, not run headers too")
    given.ignore("LCIOInputFiles", "SupressCheck", "AllowToModifyEvent")
    for key, reason in _UNNEEDED_GLOBALS.items():
        given.leave_out(key, reason)
    given.leave_out_unread()


def event_selector(draft: Draft) -> None:
    numbers = draft.parameters.integers("EventList")
    if numbers is None or len(numbers) % 2:
        raise Unmappable("its EventList is not made of pairs of event and run numbers")
    by_run: dict[int, list[str]] = {}
    for event, run in zip(numbers[::2], numbers[1::2], strict=True):
        by_run.setdefault(run, []).append(f"event == {event}")
    cut = " or ".join(f"run == {run} and [{' or '.join(events)}]" for run, events in by_run.items())
    if len(cut) > MAX_LENGTH:
        raise Unmappable("its EventList is too long for a cut; give it as pick_events")
    entry = draft.add("Filter", cut=cut or "true", skip=False)
    draft.returning[draft.source.name] = entry["name"]


def select_particles(draft: Draft) -> None:
    if (lowest := draft.parameters.number("MinimumMomentum")) is None:
        raise Unmappable("its MinimumMomentum is not set")
    source = particles(draft, draft.collection("inputCollectionName"))
    selected = draft.collection("outputCollectionName")
    draft.add("Select", collection=source, selected=selected, cut=f"p > {lowest}")


def satoru_jet_finder(draft: Draft) -> None:
    given = draft.parameters
    mode = given.text("Mode").lower()
    if mode not in ("durhamnjet", "satoru"):
        raise Unmappable("JetFinder stands only for the modes DurhamNJet and Satoru")
    _jet_finder(draft, "InputCollection", "OutputCollection", given.integer("NJetRequested"))
    if mode == "satoru":
        given.leave_out("Mode", "these are plain Durham jets, without the second pass")
    given.ignore("Debug")


def fastjet(draft: Draft) -> None:
    given = draft.parameters
    mode, _, count = " ".join(given.words("clusteringMode")).partition(" ")
    setting = given.text("algorithm"), mode, given.text("recombinationScheme", "E_scheme")
    if setting != ("ee_kt_algorithm", "ExclusiveNJets", "E_scheme") or not count.isdecimal():
        raise Unmappable("JetFinder stands only for ee_kt_algorithm, ExclusiveNJets and E_scheme")
    _jet_finder(draft, "recParticleIn", "jetOut", int(count[:9]))


def _jet_finder(draft: Draft, input_key: str, output_key: str, njets: int | None) -> None:
    if njets is None:
        raise Unmappable("its number of jets is not set")
    jets, source = draft.collection(output_key), particles(draft, draft.collection(input_key))
    draft.add("JetFinder", particles=source, jets=jets, njets=njets)


def tell_jet_finders_apart(draft: Draft) -> None:
    """Each would set the event's y23 and the like."""
    finders = [entry for entry in draft.of_type("JetFinder") if "existing" not in entry]
    for entry in finders if len(finders) > 1 else ():
        entry["prefix"] = f"{entry['jets']}_"


def lcio_output(draft: Draft) -> None:
    draft.outputs.append((draft.source, draft.controls.get("if")))
    # `finish_output` reads them, once it is known which output is the last.
    draft.parameters.ignore("")


def finish_output(draft: Draft, of_last_job: int) -> None:
    """The last output is the job's. `of_last_job` counts those that the last XML file has."""
    if not draft.outputs:
        return
    *earlier, (source, condition) = draft.outputs
    for position, (other, _) in enumerate(earlier, 1):
        between_jobs = position <= len(draft.outputs) - of_last_job
        reason = "the joined jobs need no file between them" if between_jobs else "a job has one"
        draft.notes.leave_out(other.place, f"the output {other.name}: {reason}.")
    given = source.parameters
    stem = given.text("LCIOOutputFile", "outputfile").removesuffix(".slcio")
    draft.settings |= {"output": f"{Path(stem).as_posix()}.slcio", "format": "events"}
    kept = given.words("KeepCollectionNames")
    dropped = [draft.renamed(n) for n in given.words("DropCollectionNames") if n not in kept]
    if dropped:
        draft.settings["keep"] = [f"drop {name}" for name in dict.fromkeys(dropped)]
    if given.text("LCIOWriteMode") == "WRITE_APPEND":
        given.leave_out("LCIOWriteMode", "an output is written whole")
    given.leave_out("DropCollectionTypes", "keep rules go by name, with wildcards")
    for key in ("FullSubsetCollections", "SplitFileSizekB", "CompressionLevel"):
        given.leave_out(key, "billfish has no such parameter")
    if condition is not None:
        draft.add_always("Filter", source.name, **{"if": f"not [{condition}]", "cut": "false"})
