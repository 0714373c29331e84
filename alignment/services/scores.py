"""Pinning a norm, adding people to score, and when they are scored anew.

The people are a scenario of their own, so nothing that aligns or releases the norm ever meets them.
It is marked as theirs, and the mark outlasts the norm.
"""

from collections.abc import Iterable
from dataclasses import replace
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from acquisition.corpus.cleaning import MAX_NAME_LENGTH, name_key
from acquisition.formats.reading import ReadOptions, parse_corpus
from acquisition.formats.report import ImportReport
from acquisition.models import Assignment, Scenario
from acquisition.services.campaigns.flags import GATHERING_TIME
from acquisition.services.erased_texts import erased_sequences, lock_erasure
from acquisition.services.imports.corpus import import_corpus
from acquisition.services.scenarios import ensure_scenario, lock_scenario, mark_for_scoring
from alignment.models import Scoring
from loomcore.files.sources import Source
from loomcore.jobs.queue import submit
from loomcore.messages.refusal import Refusal
from loomcore.models import Job

SCORE = "score"
PEOPLE_SUFFIX = " (new people)"


def scoring_of(scenario: Scenario) -> Scoring | None:
    return Scoring.objects.filter(scenario=scenario).select_related("people", "version").first()


def require_scoring(scenario: Scenario) -> Scoring:
    if scoring := scoring_of(scenario):
        return scoring
    raise Refusal(f'"{scenario}" has no norm to score against yet. Pin one under Scores.')


def usual_people_name(scenario: Scenario) -> str:
    return scenario.name[: MAX_NAME_LENGTH - len(PEOPLE_SUFFIX)] + PEOPLE_SUFFIX


@transaction.atomic
def pin_norm(scenario: Scenario, version: int | None = None, people: str = "") -> Job:
    """Freezes this version as the norm, or else the approved one, or else the script as it is.

    `people` names the scenario that holds those to score, and is added if need be. Pinning again
    scores them all anew, and keeps the corrections.
    """
    from alignment.services.versions import release_version

    lock_scenario(scenario)
    if version is None and not (chosen := release_version(scenario)):
        raise Refusal(f'"{scenario}" has no script yet. Align it first.')
    if version is not None and not (chosen := scenario.versions.filter(number=version).first()):
        raise Refusal(f'"{scenario}" has no version {version}. Its History lists those it has.')
    assert chosen
    if not chosen.event_count:
        raise Refusal(f"{chosen} has no events, so nothing can be scored against it.")
    earlier = scoring_of(scenario)
    holder = _people_scenario(scenario, people, earlier)
    if not earlier:
        Scoring.objects.create(scenario=scenario, version=chosen, people=holder)
        mark_for_scoring(holder)
    elif earlier.version != chosen:
        Scoring.objects.filter(pk=earlier.pk).update(version=chosen, pinned_at=timezone.now())
        _forget_placements(earlier)
    return request_scoring(scenario)


def _people_scenario(scenario: Scenario, name: str, earlier: Scoring | None) -> Scenario:
    if earlier and not name.strip():
        return earlier.people
    people = ensure_scenario(name.strip() or usual_people_name(scenario))
    if earlier and earlier.people != people:
        raise Refusal(f'The people to score are already in "{earlier.people}". Add others there.')
    if people == scenario:
        raise Refusal("The people to score need a scenario of their own. Give another name.")
    if other := Scoring.objects.filter(people=people).exclude(scenario=scenario).first():
        raise Refusal(f'"{people}" is already scored against "{other.scenario}". Name another.')
    return people


def add_people(
    scenario: Scenario,
    sources: Iterable[Source],
    options: ReadOptions,
    *,
    any_scenario: bool = False,
) -> ImportReport:
    """Imports the files into the people's scenario, and scores them.

    Files that name neither that nor the norm's scenario are refused, unless `any_scenario` is set.
    """
    from alignment.scores.input_files import only_of

    scoring, options.unnamed_scenario = require_scoring(scenario), scenario.name
    corpus = parse_corpus(sources, options)
    options.check_variables()
    is_theirs = any(name_key(one.name) == scoring.people.name_key for one in corpus.scenarios)
    corpus = only_of(corpus, scoring.people.name if is_theirs else scenario.name)
    (found,) = corpus.scenarios
    if not (any_scenario or name_key(found.name) in (scenario.name_key, scoring.people.name_key)):
        raise found.place.refusal(
            f'Its sequences are of "{found.name}", and the norm is of "{scenario}", so nobody was '
            'added. If it is the same activity, tick "Whatever scenario the files name", or set '
            "`any_scenario`."
        )
    found.name = scoring.people.name
    with transaction.atomic():
        lock_erasure()  # Or a text that is erased meanwhile would get variables again.
        report = import_corpus(corpus)
        request_scoring(scenario)
    return replace(report, files=tuple(options.files))


def request_scoring(scenario: Scenario, delay: timedelta = timedelta(0)) -> Job:
    require_scoring(scenario)
    return submit(SCORE, scenario.pk, f"Score against {scenario.name}", delay=delay)


def after_answer(assignment: Assignment, **_: Any) -> None:
    if assignment.sequence_id:
        _refresh(Scoring.objects.filter(people=assignment.item.scenario_id))


def after_change(scenarios: list[Scenario], **_: Any) -> None:
    """A sequence that is left out leaves the norm too, and one that is included needs a score."""
    _refresh(Scoring.objects.filter(Q(scenario__in=scenarios) | Q(people__in=scenarios)))


def forget_erased(scenario: Scenario) -> None:
    """Drops what came from the scenario's erased sequences. The caller holds its lock."""
    for scoring in Scoring.objects.filter(people=scenario).defer("reference"):
        erased = erased_sequences().filter(scenario=scenario)
        scoring.placed.filter(sequence__in=erased).delete()
        scoring.corrections.filter(step__sequence__in=erased).delete()
    if own := scoring_of(scenario):
        _forget_placements(own)
        request_scoring(scenario, GATHERING_TIME)


def _forget_placements(scoring: Scoring) -> None:
    scoring.placed.all().delete()
    Scoring.objects.filter(pk=scoring.pk).update(norm_key="", reference=[])


def _refresh(scorings: QuerySet[Scoring]) -> None:
    for scenario in Scenario.objects.filter(scoring__in=scorings):
        request_scoring(scenario, GATHERING_TIME)
