"""Asking for a scenario to be aligned."""

from dataclasses import replace
from datetime import timedelta

from acquisition.models import Scenario
from acquisition.services.sequences import load_links, load_sequences
from alignment.induction.methods import METHODS
from loomcore.jobs.kinds import Store
from loomcore.jobs.queue import submit
from loomcore.messages.progress import Progress
from loomcore.messages.refusal import Refusal, unknown
from loomcore.messages.wording import counted
from loomcore.models import Job

ALIGN = "align"


def request_alignment(
    scenario: Scenario,
    *,
    method: str | None = None,
    granularity: float | None = None,
    delay: timedelta = timedelta(0),
) -> Job:
    """Settings that aren't given stay as the scenario's latest script had them."""
    if method is not None and method not in METHODS:
        raise unknown("method", method, METHODS)
    if granularity is not None:
        from alignment.induction.pipeline import check_granularity

        check_granularity(granularity)
    given = {"method": method, "granularity": granularity}
    settings = {name: value for name, value in given.items() if value is not None}
    return submit(ALIGN, scenario.pk, f"Align {scenario.name}", settings, delay=delay)


SETTINGS = ("method", "granularity")


def align(job: Job, report: Progress) -> Store:
    from alignment.induction.pipeline import induce_script
    from alignment.questions.carrying import carry_spread
    from alignment.script.participants import find_participants
    from alignment.services.reviews import load_review
    from alignment.services.versions import store_version
    from loomcore.services.vectors import StoringEncoder

    if not (scenario := Scenario.objects.filter(pk=int(job.subject)).first()):
        raise Refusal("The scenario has been deleted.")
    start = load_review(scenario)
    earlier = start.version.provenance if start else {}
    settings = {name: earlier[name] for name in SETTINGS if name in earlier} | job.arguments
    encoder = StoringEncoder(scenario.vector_collection)
    script = induce_script(
        load_sequences(scenario),
        encoder,
        links=load_links(scenario),
        constraints=start.working.constraints if start else (),
        report=report,
        **settings,
    )
    if start and (spread := carry_spread(start.working, script)) != script:
        script = replace(spread, participants=find_participants(spread, encoder))

    def store() -> str:
        version = store_version(scenario, script, start)
        events, sequences = version.event_count, script.sequence_count
        return f"{counted(events, 'event')} from {counted(sequences, 'sequence')}"

    return store
