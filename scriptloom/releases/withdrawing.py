"""Recording whose work a release holds, and withdrawing it when that work is erased."""

from typing import Any, NamedTuple

from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils.text import get_text_list

from acquisition.corpus.identity import text_digest
from acquisition.models import Assignment, Contributor, Link, Scenario, Sequence, Story
from loomcore.models import Job
from scriptloom.models import Holdings, Release
from scriptloom.releases.publishing import BUILD_RELEASE
from textmapping.models import Paraphrase
from textmapping.standing import included_stories

Texts = tuple[QuerySet[Sequence], QuerySet[Story]]


class HeldWork(NamedTuple):
    contributors: set[int]
    marks: set[str]

    def record(self, release: Release) -> None:
        release.contributors.set(self.contributors)
        Holdings.objects.create(release=release, marks=" ".join(sorted(self.marks)))


def held_work(scenarios: list[Scenario]) -> HeldWork:
    """What a release of these scenarios holds now."""
    sequences = Sequence.objects.filter(scenario__in=scenarios, included=True)
    # An accepted paraphrase is quoted as evidence, wherever its story has gone since.
    quoted = Paraphrase.objects.filter(scenario__in=scenarios).exclude(event="")
    told = included_stories().filter(scenario__in=scenarios)
    stories = Story.objects.filter(Q(pk__in=told) | Q(pk__in=quoted.values("story")))
    answers = Assignment.objects.values_list("visit__contributor", flat=True)
    links = Link.objects.filter(other_sequence__scenario__in=scenarios, included=True)
    contributors = {
        *answers.filter(item__scenario__in=scenarios, included=True, story=None).exclude(
            answered_at=None
        ),
        *answers.filter(story__in=stories),
        *links.values_list("contributor", flat=True),
    }
    return HeldWork(contributors, _marks((sequences, stories)))


def withdraw_holding(
    contributor: Contributor | None,
    sequences: QuerySet[Sequence],
    stories: QuerySet[Story],
    **signal: Any,
) -> str | None:
    """On erasure: the releases that hold this work lose their bundles, and their records stay."""
    Release.objects.update(erasures=F("erasures") + 1)
    built = Release.objects.exclude(bundle="").order_by("id")
    if not (going := [x for x in built if _holds(x, contributor, (sequences, stories))]):
        return None
    built.filter(pk__in=[x.pk for x in going]).update(state=Release.State.WITHDRAWN, bundle="")
    versions = get_text_list([release.version for release in going], "and")
    return f"Withdrew release {versions}: take down any copies that you published."


@transaction.atomic
def delete_stray_bundles(**signal: Any) -> str:
    """Those of withdrawn releases, and those of builds that were cut off as they ended."""
    left = []
    # The lock waits for a build that is storing its bundle now.
    for release in Release.objects.select_for_update().filter(bundle=""):
        try:
            default_storage.delete(release.storage_name)
        except OSError as error:
            left.append(f"{error.filename} can't be deleted ({error.strerror}).")
    return " ".join(left)


def _holds(release: Release, contributor: Contributor | None, texts: Texts) -> bool:
    if contributor and release.contributors.contains(contributor):
        return True
    if not (holdings := Holdings.objects.filter(release=release).first()):
        return _may_hold(release, contributor, texts)
    return not contributor and not _marks(texts).isdisjoint(holdings.marks.split())


def _may_hold(release: Release, contributor: Contributor | None, texts: Texts) -> bool:
    """For a release with no record of its texts. Any story may have been in its scenarios then."""
    sequences, stories = texts
    if not contributor and release.scenarios.count() < release.counts.get("scenario", 0):
        return True  # The scenario that was deleted may have been imported again.
    builds = Job.objects.filter(kind=BUILD_RELEASE, subject=release.pk, state=Job.State.DONE)
    first = builds.order_by("id").first()
    earlier = Q(created_at__lte=first.finished_at) if first else Q()
    if not contributor and sequences.filter(earlier, scenario__in=release.scenarios.all()).exists():
        return True
    return bool(release.counts.get("story")) and stories.filter(earlier).exists()


def _marks(texts: Texts) -> set[str]:
    """They know an imported text again after it was moved, or deleted and imported anew."""
    rows = (some.values_list("digest", "source_id") for some in texts)
    return {text_digest(digest + source_id) for some in rows for digest, source_id in some}
