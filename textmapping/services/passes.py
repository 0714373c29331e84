"""Independent passes, in which a reviewer labels a story without seeing anyone's labels of it.

A pass starts from the story's unaided mapping, which rests on the collected steps alone. A mapper
that had learned from the other stories would not do, since their labels were accepted from a
mapper that had learned from this one.
"""

from django.contrib.auth.models import User

from acquisition.models import Scenario, Story
from alignment.induction.methods import MIN_SEQUENCES
from alignment.services.alignments import request_alignment
from alignment.services.permissions import MAY_ALIGN
from loomcore.messages.refusal import Refusal
from textmapping.models import Correction, Mapping, StoryBranch, UnaidedMapping
from textmapping.services.languages import why_unmapped
from textmapping.services.mappings import request_mapping
from textmapping.services.permissions import MAY_MAP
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


class NoSuggestions(Refusal):
    """The story has no unaided mapping yet. `prepare` sees to that."""


def prepare(story: Story, user: User) -> str:
    """Starts the job that a pass over this story waits for, and says so."""
    if not (story.scenario and story.included):
        raise Refusal("A pass needs a story that has a scenario and isn't excluded.")
    if not user.has_perms([MAY_MAP, MAY_ALIGN]):
        raise Refusal("Your role can look, but not make a pass.")
    if reason := why_unmapped(story):
        raise Refusal(f"A pass starts from the mapper's mentions. {reason}")
    if story.scenario.versions.exists():
        request_mapping(story.scenario, again=False)
        return "The stories are being mapped for your pass. Open it again when that has ended."
    if story.scenario.sequences.filter(included=True).count() >= MIN_SEQUENCES:
        request_alignment(story.scenario)
        return "Your pass needs a script, which is being made now. Open it again in a minute."
    raise Refusal(
        f'A pass starts from a script, and "{story.scenario.name}" has none. '
        "Import or collect its sequences first."
    )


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
    others = included_stories().filter(scenario=scenario).exclude(pk=start)
    waiting = others.exclude(pk__in=lines.filter(author=user).values("story"))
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
        raise NoSuggestions("This story has no suggestions for a pass yet. Reload the page.")
    branch.version_id, branch.suggestions = unaided.version_id, unaided.mentions
    others = included_stories().filter(scenario=row.scenario, reference__isnull=False)
    ids = others.exclude(pk=row.pk).order_by("id").values_list("id", flat=True)
    sample = others.filter(pk__in=list(ids[:REFERENCES_SAMPLED]))
    names = [one.imported_types for one in stored_stories(sample, {version: shared.types})]
    branch.imported_types = {x: sorted({name for one in names for name in one[x]}) for x in LAYERS}
