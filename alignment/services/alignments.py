"""Aligning a scenario: the request, the job, and the realignments that new answers start."""

from collections.abc import Mapping
from datetime import timedelta
from typing import Any

from acquisition.models import Assignment, Scenario
from acquisition.services.campaigns.flags import GATHERING_TIME
from acquisition.services.languages import choose_language, languages_of, remember_language
from acquisition.services.sequences import load_links, load_sequences
from alignment.induction.methods import METHODS, MIN_SEQUENCES
from alignment.induction.outcome import outcome
from loomcore.jobs.kinds import Store
from loomcore.jobs.queue import submit
from loomcore.messages.progress import Progress
from loomcore.messages.refusal import Refusal, unknown
from loomcore.models import Job

ALIGN = "align"
SETTINGS = ("method", "granularity")


def request_alignment(
    scenario: Scenario,
    *,
    method: str | None = None,
    granularity: float | None = None,
    language: str | None = None,
    delay: timedelta = timedelta(0),
) -> Job:
    """Queues an alignment. Settings that aren't given stay as the latest script had them.

    A `language` becomes the scenario's, and "auto" leaves it to the campaigns and the answers.
    """
    if method is not None and method not in METHODS:
        raise unknown("method", method, METHODS)
    if granularity is not None:
        from alignment.induction.pipeline import check_granularity

        check_granularity(granularity)
    given = {"method": method, "granularity": granularity}
    if settings := {name: value for name, value in given.items() if value is not None}:
        _refuse_if_held_by_a_revision(scenario, settings)
    if language is not None:
        choose_language(scenario, language)
    return submit(ALIGN, scenario.pk, f"Align {scenario.name}", settings, delay=delay)


def _refuse_if_held_by_a_revision(scenario: Scenario, settings: Mapping[str, object]) -> None:
    """Other settings would move no step, and yet be recorded as those of the script."""
    from alignment.services.reviews import load_review

    review = load_review(scenario)
    if not (review and review.working.decisions.advice):
        return
    if any(review.version.provenance.get(name) != value for name, value in settings.items()):
        raise Refusal(
            f'A model\'s revision holds the steps of "{scenario.name}" in their events. To align '
            "with other settings, undo it under Revision first."
        )


def align(job: Job, report: Progress) -> Store:
    from alignment.induction.pipeline import induce_script
    from alignment.services.reviews import load_review
    from alignment.services.stability import keep_measuring
    from alignment.services.versions import store_version
    from loomcore.services.vectors import StoringEncoder

    if not (scenario := Scenario.objects.filter(pk=int(job.subject)).first()):
        raise Refusal("The scenario has been deleted.")
    start = load_review(scenario)
    earlier = start.version.provenance if start else {}
    settings = {name: earlier[name] for name in SETTINGS if name in earlier} | job.arguments
    language = languages_of([scenario])[scenario.pk]
    script = induce_script(
        load_sequences(scenario),
        StoringEncoder(scenario.vector_collection),
        links=load_links(scenario),
        hints=start.working.hints if start else (),
        language=language.tag,
        report=report,
        **settings,
    )

    def store() -> str:
        version = store_version(scenario, script, start)
        remember_language(scenario, language)
        keep_measuring(scenario, script)
        return outcome(version.event_count, script.sequence_count, language.tag)

    return store


def after_answer(assignment: Assignment, **_: Any) -> None:
    """People to score get a script only on request. One that they have is kept up to date."""
    if assignment.sequence_id or assignment.link_id:
        scenario = assignment.item.scenario
        if not scenario.is_for_scoring or scenario.versions.exists():
            _refresh(scenario)


def after_change(scenarios: list[Scenario], **_: Any) -> None:
    """Realigns after sequences are left out or included. Erasure leaves them out too."""
    for scenario in scenarios:
        if scenario.versions.exists():
            _refresh(scenario)


def _refresh(scenario: Scenario) -> None:
    if scenario.sequences.filter(included=True)[MIN_SEQUENCES - 1 :].exists():
        request_alignment(scenario, delay=GATHERING_TIME)
