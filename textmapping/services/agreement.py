"""Cohen's kappa between the people who have labelled the same mentions of a scenario's stories."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import combinations
from typing import NamedTuple

from acquisition.models import Scenario, Story
from textmapping.corrections.agreement import WORDS, Answer, Question, answers, cohens_kappa
from textmapping.models import Correction, StoryBranch
from textmapping.services.stories import StoredStory, included_stories, stored_stories
from textmapping.stories.mentions import LAYERS

SUBJECTS = {"events": "Event types", "participants": "Participant types", WORDS: "Entailment"}


class Annotator(NamedTuple):
    name: str
    independent: bool


class Difference(NamedTuple):
    story: Story
    layer: str
    start: int
    text: str
    labels: tuple[str, str]


@dataclass
class Agreement:
    people: tuple[Annotator, Annotator]
    subject: str
    pairs: list[tuple[str, str]] = field(default_factory=list)
    differences: list[Difference] = field(default_factory=list)

    @property
    def share(self) -> float:
        return 1 - len(self.differences) / len(self.pairs)

    @property
    def kappa(self) -> float | None:
        return cohens_kappa(self.pairs)


def agreements(scenario: Scenario) -> list[Agreement]:
    """At least one of two must have made an independent pass, or one saw the other's labels."""
    passes = Correction.objects.filter(scenario=scenario, branch__isnull=False).values("story")
    found: dict[tuple[Annotator, Annotator, str], Agreement] = {}
    for stored in stored_stories(included_stories().filter(scenario=scenario, pk__in=passes)):
        for (a, of_a), (b, of_b) in combinations(sorted(_answers(stored)), 2):
            if a.name == b.name or not (a.independent or b.independent):
                continue
            for question in filter(of_b.__contains__, of_a):
                subject = SUBJECTS[question.subject]
                agreement = found.setdefault((a, b, subject), Agreement((a, b), subject))
                _count(agreement, stored, question, of_a[question], of_b[question])
    return [found[key] for key in sorted(found)]


def _answers(stored: StoredStory) -> Iterator[tuple[Annotator, dict[Question, Answer]]]:
    ids = {line.branch_id for line in stored.lines if line.branch_id}
    lines: dict[Annotator, list[Correction]] = defaultdict(list)
    for branch in (None, *(StoryBranch(pk=pk) for pk in ids)):
        for line in stored.history(branch).in_force:
            lines[Annotator(line.author_name, branch is not None)].append(line)
    return ((person, answers(stored.statements_of(own))) for person, own in lines.items())


def _count(
    agreement: Agreement, stored: StoredStory, question: Question, one: Answer, other: Answer
) -> None:
    agreement.pairs.append((one.label, other.label))
    if one.label != other.label:
        layer = LAYERS[question.subject == "participants"]
        labels, (start, end) = stored.types.labels[layer], one.span
        shown = labels.get(one.label, one.label), labels.get(other.label, other.label)
        text = stored.row.text[start:end]
        agreement.differences.append(Difference(stored.row, layer, start, text, shown))
