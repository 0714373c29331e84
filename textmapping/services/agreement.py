"""Cohen's kappa between people who have labelled a scenario's stories independently."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import combinations
from math import inf
from typing import NamedTuple

from django.contrib.auth.models import User

from acquisition.models import Scenario, Story
from loomcore.services.history import History
from textmapping.corrections.agreement import WORDS, LabelPair, cohens_kappa, paired_labels
from textmapping.models import Correction, StoryBranch
from textmapping.services.stories import StoredStory, included_stories, stored_stories
from textmapping.stories.mentions import LAYERS

SUBJECTS = {"events": "Event types", "participants": "Participant types", WORDS: "Entailment"}


class Difference(NamedTuple):
    story: Story
    layer: str
    start: int
    text: str
    labels: tuple[str, str]


@dataclass
class StoryAgreement:
    names: tuple[str, str]
    subject: str
    is_blind: bool
    """Whether no pass in it may have had the other person's labels among its suggestions."""
    pairs: list[tuple[str, str]] = field(default_factory=list)
    differences: list[Difference] = field(default_factory=list)

    @property
    def heading(self) -> str:
        caveat = "" if self.is_blind else ", in passes with learned suggestions"
        return f"{self.subject}: {' and '.join(self.names)}{caveat}"

    @property
    def share(self) -> float:
        return 1 - len(self.differences) / len(self.pairs)

    @property
    def kappa(self) -> float | None:
        return cohens_kappa(self.pairs)

    def count(self, stored: StoredStory, pair: LabelPair) -> None:
        self.pairs.append(pair.labels)
        (one, other), (start, end) = pair.labels, pair.span
        if one != other:
            layer = LAYERS[pair.subject == "participants"]
            labels = stored.types.labels[layer]
            shown = labels.get(one, one), labels.get(other, other)
            text = stored.row.text[start:end]
            self.differences.append(Difference(stored.row, layer, start, text, shown))


def agreements(scenario: Scenario) -> list[StoryAgreement]:
    """Compares each two people on each subject. Passes that weren't blind are counted apart."""
    passes = StoryBranch.objects.filter(scenario=scenario)
    not_blind = set(passes.filter(is_blind=False).values_list("id", flat=True))
    usernames = dict(User.objects.values_list("id", "username"))
    stories = included_stories().filter(scenario=scenario, pk__in=passes.values("story"))
    found: dict[tuple[tuple[str, str], str, bool], StoryAgreement] = {}
    for stored in stored_stories(stories):
        for names, ours, theirs in _independent_work(stored, usernames):
            is_blind = not_blind.isdisjoint(line.branch_id for line in (*ours, *theirs))
            for pair in paired_labels(stored.statements_of(ours), stored.statements_of(theirs)):
                key = names, SUBJECTS[pair.subject], is_blind
                found.setdefault(key, StoryAgreement(*key)).count(stored, pair)
    return sorted(found.values(), key=lambda one: (not one.is_blind, one.names, one.subject))


def _independent_work(
    stored: StoredStory, usernames: Mapping[int, str]
) -> Iterator[tuple[tuple[str, str], list[Correction], list[Correction]]]:
    """Gives each two people's names, and the edits that each made without knowing the other's."""
    lines: dict[str, list[Correction]] = {}
    for line in stored.lines:
        if line.scenario_id == stored.row.scenario_id:
            name = usernames.get(line.author_id or 0, f"{line.author_name} (deleted)")
            lines.setdefault(name, []).append(line)
    for one, other in combinations(sorted(lines), 2):
        ours, theirs = lines[one], lines[other]
        yield (one, other), _unswayed(stored, ours, theirs), _unswayed(stored, theirs, ours)


def _unswayed(
    stored: StoredStory, own: list[Correction], theirs: list[Correction]
) -> list[Correction]:
    """Gives the edits of a person's pass, or else their shared ones, from before they could copy.

    Whoever corrects the shared story after a colleague has seen that colleague's labels.
    """
    shown_from = next((line.number for line in theirs if not line.branch_id), inf)
    seen_at = next((x.number for x in own if not x.branch_id and x.number > shown_from), inf)
    in_pass = History([line for line in own if line.branch_id and line.number < seen_at])
    shared = (line for line in stored.history.in_force if line.number < seen_at and line in own)
    return in_pass.in_force or list(shared)
