"""Recording whose work a release holds, so that an erasure finds the release."""

from typing import NamedTuple

from django.db.models import Q

from acquisition.models import Assignment, Link, Scenario, Sequence, Story
from scriptloom.models import Holdings, Release
from scriptloom.releases.withdrawing import marks_of
from textmapping.models import Paraphrase
from textmapping.services.stories import included_stories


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
    return HeldWork(contributors, marks_of((sequences, stories)))
