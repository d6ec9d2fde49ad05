"""The job's conditions: which globaltags, and whether they cover every run before it starts."""

from collections.abc import Sequence

from billfish.conditions.resolver import Conditions
from billfish.errors import BillfishError
from billfish.loop.inputs import Source
from billfish.steering.job import Job


def open_conditions(
    job: Job, sources: Sequence[Source], replayed: Sequence[str] = ()
) -> Conditions:
    """Without `sources`, `replayed` are the tags that they would have brought."""
    settings = job.settings.conditions
    recorded = {
        source.file.name: source.provenance.get("globaltags", [])
        for source in (sources if settings.replay else ())
    }
    try:
        return Conditions(
            job.globaltags, job.sources, settings.testing_payloads, recorded or replayed
        )
    except BillfishError as error:
        # The tag at fault is the first that the message names; a suggestion comes later.
        named = {str(error).find(repr(tag)): i for i, tag in enumerate(job.settings.globaltags)}
        named.pop(-1, None)
        path = ("globaltags", named[min(named)]) if named else ("conditions",)
        raise job.root.place_of(*path).error(str(error)) from None


def declared_payloads(job: Job) -> list[str]:
    ports = (port for step in job.steps for port in step.processor.ports())
    return list(dict.fromkeys(name for _, name, port in ports if port.role == "payload"))


def check_payloads(job: Job, sources: Sequence[Source], conditions: Conditions) -> None:
    """Each declared payload must be valid for each run that will be read."""
    wanted = [
        (step, parameter, name)
        for step in job.steps
        for parameter, name, port in step.processor.ports()
        if port.role == "payload"
    ]
    files = {run: source.file for source in sources for run in source.runs} if wanted else {}
    for (experiment, number), file in files.items():
        run = conditions.run(experiment, number, file)
        for step, parameter, name in wanted:
            try:
                if not run.has_payload(name):
                    run.payload(name)  # raises, with the tags that were searched
            except BillfishError as error:
                raise step.error(parameter, str(error)) from None
