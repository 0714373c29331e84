"""Storing the links that a file holds."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import TypeVar

from django.db.models import Q

from acquisition.corpus.identity import hidden_contributor_id
from acquisition.corpus.ids import release_ids, renamed_link
from acquisition.corpus.records import LinkRecord
from acquisition.models import Contributor, Link, Scenario, Step
from acquisition.services.sequences import link_records

FIELDS = ("contributor_id", "step_id", "other_sequence_id", "other_position", "after_position")
PEOPLE_AT_ONCE = 500

Value = TypeVar("Value")


def import_links(
    scenario: Scenario, given: list[LinkRecord], stored_id: Callable[[str], str]
) -> tuple[int, int]:
    """Store the new links. Return their number, and how many name a step that isn't there."""
    sequences = dict(scenario.sequences.order_by("id").values_list("key", "id"))
    if _is_own_release(scenario, given, release_ids(sequences)):
        return 0, 0
    links = [renamed_link(link, stored_id) for link in given]
    rows = Step.objects.filter(sequence__scenario=scenario).order_by()
    steps = {(key, at): pk for key, at, pk in rows.values_list("sequence__key", "position", "id")}
    usable = [link for link in links if link.fits(steps, sequences)]
    people = _contributor_ids({link.contributor for link in usable})
    found = dict.fromkeys(
        (
            people[link.contributor],
            steps[link.step],
            sequences[link.other_sequence],
            link.other_position,
            link.after_position,
        )
        for link in usable
    )
    known = set(Link.objects.filter(other_sequence__scenario=scenario).values_list(*FIELDS))
    erased = _erased({row[0] for row in found if row not in known})
    new = [
        Link(**dict(zip(FIELDS, row, strict=True)))
        for row in found
        if row not in known and row[0] not in erased
    ]
    Link.objects.bulk_create(new, batch_size=2_000)
    return len(new), len(links) - len(usable)


def _is_own_release(scenario: Scenario, given: list[LinkRecord], numbers: dict[str, str]) -> bool:
    """Whether these are the project's own links, under a release's numbers instead of its ids."""
    stored = link_records(given[0].scenario, Link.objects.filter(other_sequence__scenario=scenario))
    return {renamed_link(link, numbers.__getitem__) for link in stored}.issuperset(given)


def _contributor_ids(names: set[str]) -> dict[str, int]:
    """Find people by our own pseudonyms, or else by a digest of their name, adding new ones."""
    known = Contributor.objects.in_bulk(names, field_name="pseudonym")
    ids = {name: contributor.pk for name, contributor in known.items()}
    hidden = {name: hidden_contributor_id(name) for name in sorted(names - known.keys())}
    people = (Contributor(platform=Contributor.IMPORTED, platform_id=x) for x in hidden.values())
    Contributor.objects.bulk_create(people, ignore_conflicts=True)
    imported = Contributor.objects.filter(platform=Contributor.IMPORTED)
    stored: dict[str, int] = {}
    for some in _batches(hidden.values()):
        stored |= dict(imported.filter(platform_id__in=some).values_list("platform_id", "id"))
    return ids | {name: stored[platform_id] for name, platform_id in hidden.items()}


def _erased(contributor_ids: set[int]) -> set[int]:
    """The erased among these people. Nothing but erasure leaves out an imported person's links."""
    people = Contributor.objects.values_list("id", flat=True)
    signs = Q(platform=Contributor.IMPORTED, links__included=False), Q(visits__erased=True)
    batches = _batches(contributor_ids)
    return {pk for some in batches for sign in signs for pk in people.filter(sign, pk__in=some)}


def _batches(values: Iterable[Value]) -> Iterator[list[Value]]:
    rest = iter(values)
    while some := list(islice(rest, PEOPLE_AT_ONCE)):
        yield some
