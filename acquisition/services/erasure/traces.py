"""Finding all that the project has of one person, and telling it from other people's."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from django.db.models import Count, Q, QuerySet
from django.utils.text import Truncator

from acquisition.corpus.cleaning import one_line
from acquisition.corpus.identity import (
    HIDDEN,
    hidden_contributor_id,
    hidden_source_id,
    writer_digest,
)
from acquisition.corpus.ids import MOST_IN_A_SCENARIO, is_unique_id
from acquisition.models import Contributor, Scenario, Sequence, SequenceOrigin, Story, StoryOrigin
from acquisition.services.scenarios import find_scenarios
from loomcore.messages.refusal import Refusal
from loomcore.messages.wording import counted

ERASED = "(erased)"
OPENING_LENGTH = 80
MOST_LISTED = 20

Trace = Contributor | Sequence | Story
"""What a person has left: a contributor with all their answers and links, or an imported text."""


class Traces(NamedTuple):
    certain: list[Trace]
    possible: list[Trace]
    """These have the person's id, but it is one that another person can have too."""


class ImportedWork(NamedTuple):
    sequences: QuerySet[Sequence]
    stories: QuerySet[Story]


class TraceSummary(NamedTuple):
    id: str
    """A name for forms, such as sequence-12."""
    title: str
    content: str


def find_person(
    name: str | None = None,
    sequence: str | None = None,
    story: str | None = None,
    scenario_name: str | None = None,
    *,
    everything: bool = False,
) -> Traces:
    """Find a person by their id, or by one of their sequences or stories as the pages call it.

    With `everything`, all that has their id counts as certainly theirs.
    """
    if [name, sequence, story].count(None) != 2:
        raise Refusal("Name the person in one way: by an id, by a sequence or by a story.")
    scenario = find_scenarios([scenario_name])[0] if scenario_name else None
    if sequence is not None:
        found = find_writers([_find_sequence(sequence, scenario)])
    elif story is not None:
        found = find_writers([_find_story(story)])
    else:
        found = find_by_id(name or "", scenario)
    return Traces(found.certain + found.possible, []) if everything else found


def find_by_id(name: str, scenario: Scenario | None = None) -> Traces:
    """Find a person by a platform's id, an id in a file, or the reference on a finish page."""
    if not (found := _named(name := one_line(name), scenario)):
        where = f' in "{scenario}"' if scenario else ""
        raise Refusal(
            f'Nobody has the id or reference "{name}"{where}. If their file had no such id, find '
            "their text on the Sequences or Stories page, and erase it from there."
        )
    if len(found) > 1 and not _is_one_person(name, found):
        return Traces([], found)
    if len(found) == 1 and _is_shown_for_another(name, found[0], scenario):
        return Traces([], found)
    # Their other work may stand under another id, which a reference or a text leads to.
    referred = [x for x in found if isinstance(x, Contributor) and x.pseudonym == name.lower()]
    writers = find_writers(one for one in found if not isinstance(one, Contributor))
    return _together([Traces(found, []), writers, *map(_with_namesakes, referred)])


def find_writers(texts: Iterable[Sequence | Story]) -> Traces:
    """These texts, with whatever else their writers left."""
    contributors: list[Contributor] = []
    imported: list[Trace] = []
    digests: set[str] = set()
    for text in texts:
        if hasattr(text, "assignment"):
            contributors.append(text.assignment.visit.contributor)
        else:
            imported.append(text)
            digests |= _digests(text.source_id, text.writer_digests)
    alike = list(_having(digests)) if digests else []
    contributors += [
        one for one in alike if isinstance(one, Contributor) and is_unique_id(one.platform_id)
    ]
    return _together([Traces(imported, alike), *map(_with_namesakes, contributors)])


def summary_of(trace: Trace) -> TraceSummary:
    if isinstance(trace, Contributor):
        return TraceSummary(trace_id(trace), f"Contributor {trace}", _work_of(trace))
    text = joined_steps(trace) if isinstance(trace, Sequence) else trace.text or ERASED
    title = f"{trace} of {trace.scenario}" if trace.scenario else str(trace)
    return TraceSummary(
        trace_id(trace),
        f"{title}, added on {trace.created_at:%Y-%m-%d}",
        Truncator(" ".join(text.split())).chars(OPENING_LENGTH),
    )


def list_traces(traces: list[Trace], *, with_text: bool = False) -> list[str]:
    """A line for each of the first traces, and one that counts the rest."""
    summaries = map(summary_of, traces[:MOST_LISTED])
    lines = [f"{one.title}: {one.content}" if with_text else one.title for one in summaries]
    rest = traces[MOST_LISTED:]
    return [*lines, f"and {len(rest):,} more"] if rest else lines


def trace_id(trace: Trace) -> str:
    return f"{trace._meta.model_name}-{trace.pk}"


def joined_steps(sequence: Sequence) -> str:
    return " → ".join(step.text for step in sequence.steps.all() if step.text) or ERASED


def find_imported_work(file_id: str) -> ImportedWork:
    """What files brought under this id of a person, an answer, a sequence or a story.

    A short id such as 17 may stand for another person in each file.
    """
    if not (file_id := one_line(file_id)):
        return ImportedWork(Sequence.objects.none(), Story.objects.none())
    exact = hidden_source_id(file_id)
    named = (
        Q(source_id__in=[file_id, exact])
        | Q(writer_digests__contains=exact)
        | Q(writer_digests__contains=writer_digest(file_id))
    )
    return ImportedWork(
        Sequence.objects.filter(named).exclude(origin=SequenceOrigin.CAMPAIGN),
        Story.objects.filter(named).exclude(origin=StoryOrigin.CAMPAIGN),
    )


def _find_sequence(key: str, scenario: Scenario | None) -> Sequence:
    rows = (scenario.sequences if scenario else Sequence.objects).filter(key=one_line(key))
    if not (found := list(rows.select_related("scenario")[:3])):
        raise Refusal(f'There is no sequence "{key}". The Sequences page shows the ids.')
    if len(found) > 1:
        first, second = (one.scenario for one in found[:2])
        raise Refusal(f'Both "{first}" and "{second}" have a sequence "{key}". Name the scenario.')
    return found[0]


def _find_story(key: str) -> Story:
    if not (story := Story.objects.filter(key=one_line(key)).first()):
        raise Refusal(f'There is no story "{key}". The Stories page shows the ids.')
    return story


def _named(name: str, scenario: Scenario | None = None) -> list[Trace]:
    spellings = {name, name.lower(), name.upper()} if is_unique_id(name) else {name}
    stored = {*spellings, *map(hidden_contributor_id, spellings)}
    people = Contributor.objects.filter(Q(platform_id__in=stored) | Q(pseudonym__in=spellings))
    sequences, stories = Sequence.objects.none(), Story.objects.none()
    for work in map(find_imported_work, spellings):
        sequences, stories = sequences | work.sequences, stories | work.stories
    if scenario:
        linked = Contributor.objects.filter(links__other_sequence__scenario=scenario)
        answered = Contributor.objects.filter(visits__assignments__item__scenario=scenario)
        people = people.filter(Q(pk__in=linked) | Q(pk__in=answered))
        sequences, stories = sequences.filter(scenario=scenario), stories.filter(scenario=scenario)
    return [*people.order_by("id"), *sequences.order_by("id"), *stories.order_by("id")]


def _is_shown_for_another(name: str, trace: Trace, scenario: Scenario | None) -> bool:
    """Whether the pages show this id for another text, as when a file's 3 has become 33."""
    if isinstance(trace, Contributor) or trace.key == name:
        return False
    where = Q(key=name, scenario=scenario) if scenario else Q(key=name)
    return any(model.objects.filter(where).exists() for model in (Sequence, Story))


def _with_namesakes(contributor: Contributor) -> Traces:
    # Our own exports call them by their reference.
    certain = [contributor, *_named(contributor.pseudonym)]
    if contributor.platform == Contributor.IMPORTED:  # A digest doesn't tell how rare its id is.
        return Traces(certain, list(_having({contributor.platform_id})))
    found = _named(contributor.platform_id)
    if _is_one_person(contributor.platform_id, found):
        return Traces(certain + found, [])
    return Traces(certain, found)


def _is_one_person(name: str, found: list[Trace]) -> bool:
    texts = Counter(one.scenario_id for one in found if not isinstance(one, Contributor))
    return is_unique_id(name) and max(texts.values(), default=0) <= MOST_IN_A_SCENARIO


def _digests(source_id: str, writer_digests: str) -> set[str]:
    return {one for one in (source_id, *writer_digests.split()) if one.startswith(HIDDEN)}


def _having(digests: set[str]) -> Iterator[Trace]:
    for contributor in Contributor.objects.order_by("id").iterator():
        name = contributor.platform_id
        if digests & {name, writer_digest(name), hidden_source_id(name)}:
            yield contributor
    for model in (Sequence, Story):
        rows = model.objects.values_list("id", "source_id", "writer_digests").order_by("id")
        ids = [pk for pk, *stored in rows if digests & _digests(*stored)]
        yield from model.objects.in_bulk(ids).values()


def _together(parts: list[Traces]) -> Traces:
    certain = dict.fromkeys(one for part in parts for one in part.certain)
    possible = dict.fromkeys(one for part in parts for one in part.possible if one not in certain)
    return Traces(list(certain), list(possible))


def _work_of(contributor: Contributor) -> str:
    answers = Count("assignments", filter=Q(assignments__answered_at__isnull=False))
    visits = contributor.visits.annotate(answers=answers).order_by("id")
    parts = [
        f"{counted(number, 'answer')} in {campaign}{f' {ERASED}' * erased}"
        for campaign, number, erased in visits.values_list("campaign__name", "answers", "erased")
    ]
    if links := contributor.links.filter(assignment=None, included=True).count():
        parts.append(counted(links, "imported link"))
    return "; ".join(parts) or ERASED
