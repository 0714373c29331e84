"""Independent passes, in which a reviewer labels a story without seeing anyone's labels of it.

A pass starts from the story's unaided mapping, which rests on the collected steps alone. A mapper
that had learned from the other stories would not do, since their labels were accepted from a
mapper that had learned from this one.
"""

from django.contrib.auth.models import User
from django.db.models import F

from acquisition.models import Scenario, Story
from loomcore.messages.refusal import Refusal
from textmapping.models import Correction, Mapping, StoryBranch, UnaidedMapping
from textmapping.services.scripts import load_types
from textmapping.services.stories import (
    StoredStory,
    derive,
    included_stories,
    require_story,
    stored_stories,
)
from textmapping.stories.mentions import LAYERS

REFERENCES_SAMPLED = 8


def open_pass(story: Story, user: User) -> StoredStory:
    """Gives the story as the user's pass sees it. Nothing is stored before a first correction."""
    own = pass_over(require_story(story), user)
    derive(own, own.script)
    return own


def pass_over(shared: StoredStory, user: User) -> StoredStory:
    """Gives the user's pass over this story, without its entailment labels."""
    row = shared.row
    fields = {"reviewer": user, "scenario": row.scenario}
    branch = row.branches.filter(**fields).first()
    branch = branch or StoryBranch(story=row, reviewer_name=user.get_username(), **fields)
    if not branch.version_id:
        _suggest(branch, shared)
    assert branch.version
    is_same = branch.version_id == shared.mapping.version_id
    types = shared.types if is_same else load_types(branch.version)
    mapping = Mapping(
        version=branch.version, parse=shared.mapping.parse, mentions=branch.suggestions
    )
    return StoredStory(row, mapping, types, shared.lines_of(branch.pk) if branch.pk else [], branch)


def next_for_pass(scenario: Scenario, user: User, after: Story | None = None) -> Story | None:
    """Picks a story that the user hasn't labelled, and if possible one that someone else has."""
    lines, start = Correction.objects.filter(scenario=scenario), after.pk if after else 0
    ready = included_stories().filter(scenario=scenario, unaided__version=F("mapping__version"))
    waiting = ready.exclude(pk__in=lines.filter(author=user).values("story")).exclude(pk=start)
    for stories in (waiting.filter(pk__in=lines.values("story")), waiting):
        stories = stories.order_by("id").only("id")
        if found := stories.filter(pk__gt=start).first() or stories.first():
            return found
    return None


def _suggest(branch: StoryBranch, shared: StoredStory) -> None:
    """The pass gets a copy, which no later mapping changes."""
    row, version = shared.row, shared.mapping.version_id
    unaided = UnaidedMapping.objects.filter(story=row).first()
    if not unaided or unaided.version_id != version:
        raise Refusal("This story has no suggestions for a pass yet. Map the stories first.")
    branch.version_id, branch.suggestions = unaided.version_id, unaided.mentions
    others = included_stories().filter(scenario=row.scenario, reference__isnull=False)
    ids = others.exclude(pk=row.pk).order_by("id").values_list("id", flat=True)
    sample = others.filter(pk__in=list(ids[:REFERENCES_SAMPLED]))
    names = [one.imported_types for one in stored_stories(sample, {version: shared.types})]
    branch.imported_types = {x: sorted({name for one in names for name in one[x]}) for x in LAYERS}
