"""Keeping erased people out of later imports, by the digests that erasure leaves."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from functools import cached_property
from itertools import chain

from django.db.models import QuerySet

from acquisition.corpus import identity
from acquisition.corpus.ids import MOST_IN_A_SCENARIO, is_unique_id
from acquisition.corpus.near_duplicates import long_ids, marks_of_read
from acquisition.models import Campaign, Contributor, Scenario, Sequence, Story, Visit
from acquisition.services.erased_texts import erased_sequences, erased_stories
from acquisition.services.visits.arrivals import person_digest


class ErasedPeople:
    """The people who had been erased when an import began."""

    def __init__(self) -> None:
        linkers = Contributor.objects.filter(platform=Contributor.IMPORTED, links__included=False)
        self._digests = _digests_of(erased_sequences(), erased_stories())
        self._digests.update(linkers.values_list("platform_id", flat=True).distinct())
        self._by_steps: dict[str, list[tuple[int, str]]] = defaultdict(list)
        self._source_ids: dict[int, dict[str, str]] = defaultdict(dict)
        rows = erased_sequences().values_list("scenario", "key", "source_id", "digest").distinct()
        for scenario_id, key, source_id, digest in rows:
            self._by_steps[digest].append((scenario_id, source_id))
            self._source_ids[scenario_id][key] = source_id
        visits = Visit.objects.filter(erased=True)
        self._visitors = set(visits.values_list("person", flat=True))
        places = set(visits.values_list("campaign", "contributor__platform"))
        campaigns = Campaign.objects.in_bulk({pk for pk, _ in places})
        self._places = [(campaigns[pk], platform) for pk, platform in places]

    def sequences_among(self, scenario: Scenario, admissions: list[identity.Admission]) -> set[str]:
        """The ids of the sequences that, or whose writers, were erased, except stored blanks."""
        if not (self._digests or self._visitors or self._by_steps):
            return set()
        file_ids = (name for one in admissions for name in long_ids(one.record))
        blank = self._source_ids[scenario.pk]
        people = self.among(file_ids, set(blank.values()))
        return {
            one.identity.id
            for one in admissions
            if one.identity.id not in blank
            and (
                not people.isdisjoint(long_ids(one.record))
                or (one.is_new and self._has_erased_steps(one, scenario))
            )
        }

    def among(self, file_ids: Iterable[str], erased_here: Collection[str] = ()) -> set[str]:
        """Which of one scenario's ids, given once for each text, name someone who was erased.

        An id that others can have too counts only if its digest is in `erased_here`.
        """
        if not (self._digests or self._visitors):
            return set()
        file_ids = list(file_ids)
        parts = {name: {name, *identity.LONG_PART.findall(name)} for name in file_ids}
        uses = Counter(part for name in file_ids for part in parts[name])
        few = (part for part, number in uses.items() if number <= MOST_IN_A_SCENARIO)
        erased = {part for part in few if self._was_erased(part, erased_here)}
        return {name for name, own in parts.items() if not erased.isdisjoint(own)}

    def _has_erased_steps(self, new: identity.Admission, scenario: Scenario) -> bool:
        # Among people to score, a short id with the same steps in another order is someone else.
        may_be_reread = not scenario.is_for_scoring or long_ids(new.record)
        if may_be_reread and not self._digests.isdisjoint(marks_of_read(new.record)):
            return True
        # It may have been erased from another scenario, such as one that has been renamed.
        alike = [x for pk, x in self._by_steps.get(new.identity.digest, ()) if pk != scenario.pk]
        source_id = identity.kept_of(new.record.source_id, scenario.name)[0] if alike else ""
        return not all(identity.are_two(other, source_id) for other in alike)

    def _was_erased(self, name: str, erased_here: Collection[str]) -> bool:
        digests = {exact := identity.hidden_source_id(name), identity.writer_digest(name)}
        if not (exact in erased_here or is_unique_id(name)):
            return False
        # An id that texts in the project still have may be a study's, or a whole class's.
        if not digests.isdisjoint(self._digests) and digests.isdisjoint(self._in_use):
            return True
        return any(
            person_digest(campaign, platform, spelling) in self._visitors
            for campaign, platform in self._places
            for spelling in {name, name.lower(), name.upper()}
        )

    @cached_property
    def _in_use(self) -> set[str]:
        sequences = Sequence.objects.exclude(pk__in=erased_sequences())
        return _digests_of(sequences, Story.objects.exclude(pk__in=erased_stories()))


def _digests_of(sequences: QuerySet[Sequence], stories: QuerySet[Story]) -> set[str]:
    rows = (x.values_list("source_id", "writer_digests").distinct() for x in (sequences, stories))
    return {x for source_id, digests in chain(*rows) for x in (source_id, *digests.split()) if x}
