"""Recording whose work a release holds, and withdrawing the release when that work is erased."""

import json
import zipfile
import zlib
from collections.abc import Iterator
from typing import Any, NamedTuple

from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils.text import get_text_list

from acquisition.corpus.identity import steps_digest, text_digest
from acquisition.corpus.records import StepRecord
from acquisition.models import Assignment, Contributor, Link, Scenario, Sequence, Story
from loomcore.messages.wording import counted
from scriptloom.models import Holdings, Release, ReleaseState
from textmapping.models import Paraphrase
from textmapping.services.stories import included_stories

Texts = tuple[QuerySet[Sequence], QuerySet[Story]]


class HeldWork(NamedTuple):
    """The contributors whose work a release holds, and the marks of its texts."""

    contributors: set[int]
    marks: set[str]

    def record(self, release: Release) -> None:
        release.contributors.set(self.contributors)
        Holdings.objects.create(release=release, marks=" ".join(sorted(self.marks)))


def held_work(scenarios: list[Scenario]) -> HeldWork:
    """Find the work that a release of these scenarios would hold now."""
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
    return HeldWork(contributors, _marks_of((sequences, stories)))


def withdraw_holding(
    contributor: Contributor | None,
    sequences: QuerySet[Sequence],
    stories: QuerySet[Story],
    **signal: Any,
) -> str | None:
    """On erasure, withdraw the releases that hold this work. Their records stay."""
    Release.objects.update(erasures=F("erasures") + 1)
    built = Release.objects.exclude(bundle="").order_by("id")
    if not (going := [x for x in built if _holds(x, contributor, (sequences, stories))]):
        return None
    built.filter(pk__in=[x.pk for x in going]).update(state=ReleaseState.WITHDRAWN, bundle="")
    versions = get_text_list([release.version for release in going], "and")
    withdrew = f"Withdrew {counted(len(going), 'release')} ({versions})"
    told = f"{withdrew}: take down any copies that you published."
    if missing := [x.storage_name for x in going if not default_storage.exists(x.storage_name)]:
        told += f" SCRIPTLOOM_FILES lacks {', '.join(missing)}. If it is set wrongly, erase again."
    return told


@transaction.atomic
def delete_stray_bundles(**signal: Any) -> str:
    """Delete the bundles of withdrawn releases, and of builds that were cut off as they ended."""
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
    return not contributor and not _marks_of(texts).isdisjoint(holdings.marks.split())


def _may_hold(release: Release, contributor: Contributor | None, texts: Texts) -> bool:
    """Look into the bundle of a release with no record of its texts. If in doubt, say yes."""
    # A contributor's sequences never move, so `release.contributors` has told of those.
    sequences, stories = texts
    try:
        if not contributor and _any_among(sequences, _sequence_digests(release)):
            return True
        return _any_among(stories, _story_digests(release))
    except (OSError, zipfile.BadZipFile, zlib.error):
        return True


def _any_among(rows: QuerySet[Sequence | Story], digests: Iterator[str]) -> bool:
    wanted = set(rows.values_list("digest", flat=True))
    return bool(wanted) and not wanted.isdisjoint(digests)


def _story_digests(release: Release) -> Iterator[str]:
    return (text_digest(row["text"]) for row in _rows(release, "data/stories/"))


def _sequence_digests(release: Release) -> Iterator[str]:
    for row in _rows(release, "data/sequences/"):
        yield steps_digest(StepRecord(step["position"], step["text"]) for step in row["steps"])


def _rows(release: Release, folder: str) -> Iterator[dict[str, Any]]:
    with default_storage.open(str(release.bundle)) as file, zipfile.ZipFile(file) as archive:
        for name in archive.namelist():
            if name.startswith(folder):
                with archive.open(name) as lines:
                    yield from map(json.loads, lines)


def _marks_of(texts: Texts) -> set[str]:
    """Make digests that identify imported texts, even after a move or a second import."""
    rows = (some.values_list("digest", "source_id") for some in texts)
    return {text_digest(digest + source_id) for some in rows for digest, source_id in some}
