"""A chat model's labels of a scenario's doubtful mentions: asking for them, and removing them."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from django.db import transaction
from django.db.models import QuerySet
from django.urls import reverse

from acquisition.models import Scenario, Story
from alignment.services.versions import release_version
from loomcore.jobs.kinds import Store
from loomcore.messages.progress import Progress
from loomcore.messages.refusal import Refusal
from loomcore.messages.wording import counted
from loomcore.models import ChatRun, Exchange
from loomcore.models.chats import GONE
from loomcore.services.chat_runs import forget_topic, open_run, unfinished_run
from textmapping.corrections.chat.doubts import Doubts, doubts_of, most_doubtful
from textmapping.corrections.model_labels import ModelLabel, dump_model_labels
from textmapping.corrections.statements import Chained, Compared, span_of
from textmapping.services import scripts
from textmapping.services.mappings import request_mapping
from textmapping.services.overview import MODEL_LABELLED
from textmapping.services.stories import StoredStory, derive, included_stories, stored_stories
from textmapping.stories.mentions import MappedStory

if TYPE_CHECKING:
    from loomcore.chat.asking import Chat

USE = "stories"
SENDS = (
    "The prompts hold the scenario's name, its events with some of their steps, and the whole "
    "text of each story that has a doubtful mention. A second round asks about pairs of words."
)


class NothingToAsk(Refusal):
    """The scenario's stories have no doubtful mention, or the model has had its share."""


class ModelCounts(NamedTuple):
    mentions: int
    entailments: int


def start_labelling(scenario: Scenario) -> ChatRun:
    """Chooses the mentions to ask about, or resumes the unfinished run. It sends nothing."""
    if run := unfinished_run(USE, scenario.pk):
        return run
    version = release_version(scenario)
    stories = included_stories().filter(scenario=scenario, mapping__version=version)
    if not (version and stories.exists()):
        raise Refusal(f'No story of "{scenario.name}" is mapped to its script. Map them first.')
    if not (chosen := most_doubtful({x.row.pk: _doubts(x) for x in stored_stories(stories)})):
        raise NothingToAsk(
            f'"{scenario.name}" has no doubtful mention left for a model, which labels a third '
            "of the event mentions at most."
        )
    arguments = {"version": version.pk, "mentions": {str(pk): x for pk, x in chosen.items()}}
    title = f"Label the doubtful mentions of {scenario.name}"
    return open_run(USE, scenario.pk, title, topic=scenario.chat_topic, arguments=arguments)


def result_url(run: ChatRun) -> str:
    return f"{reverse('admin:acquisition_story_changelist')}?scenario__id__exact={run.subject}"


def _doubts(stored: StoredStory) -> Doubts:
    if stored.is_labelled_by_file:
        return Doubts(0, {})
    said = (one for one in stored.statements if not isinstance(one, Chained))
    settled = [one.span for one in said if isinstance(one, Compared) or one.layer == "events"]
    asked = [label.span for label in stored.model_labels]
    return doubts_of(stored.base, [*settled, *asked], len(asked))


def label_mentions(run: ChatRun, chat: "Chat", report: Progress) -> Store:
    """The prompts rest on the mapper's mentions alone, so a correction meanwhile changes none."""
    from textmapping.corrections.chat.labelling import Question, Target, ask_model
    from textmapping.corrections.chat.outline import Outline

    if not (version := scripts.VERSIONS.filter(pk=run.arguments["version"]).first()):
        raise Refusal(GONE)
    types, spans = scripts.load_types(version), run.arguments["mentions"]
    script = scripts.enriched_script(version.scenario, types)
    stories = included_stories().filter(scenario=version.scenario, mapping__version__isnull=False)

    def annotate(mapped: MappedStory) -> MappedStory:
        with scripts.annotating(script) as annotator:
            return annotator.annotate(mapped)

    def question(stored: StoredStory) -> Question:
        wanted = set(map(tuple, spans[str(stored.row.pk)]))
        events = tuple(x for x in stored.base.events if span_of(x) in wanted and not x.confirmed)
        return Question(replace(stored.base, events=events), list(map(span_of, events)))

    assert types.script
    loaded = {one.row.pk: one for one in stored_stories(stories) if str(one.row.pk) in spans}
    asked = {pk: found for pk, one in loaded.items() if (found := question(one)).spans}
    answers = ask_model({Target(Outline(types.script), annotate): asked}, chat, report)
    stamp = {"version": version.number}
    labels = {pk: [x.model_copy(update=stamp) for x in own] for pk, own in answers.items()}
    report(0.95, "Applying the labels")
    prepared = {pk: _with_labels(loaded[pk], own) for pk, own in labels.items()}
    for stored in prepared.values():
        derive(stored, stored.script)
    return lambda: _store(stories, labels, prepared, chat.model)


def _with_labels(stored: StoredStory, labels: list[ModelLabel]) -> StoredStory:
    new = {label.span for label in labels}
    kept = [row for row in stored.mapping.model_labels if tuple(row["span"]) not in new]
    stored.mapping.model_labels = kept + dump_model_labels(labels)
    return replace(stored)


@transaction.atomic
def _store(
    stories: QuerySet[Story],
    labels: dict[int, list[ModelLabel]],
    prepared: dict[int, StoredStory],
    model: str,
) -> str:
    """Only a story that has changed meanwhile has its entailments worked out under the lock."""
    decided = told = 0
    for stored in _locked(stories):
        if before := prepared.get(stored.row.pk):
            stored = _with_labels(stored, labels[stored.row.pk])
            is_same = _entailed_from(stored) == _entailed_from(before)
            stored.mapping.entailments = before.mapping.entailments
            derive(stored, None if is_same else stored.script)
            stored.mapping.save()
            new = {label.span for label in labels[stored.row.pk]}
            count = sum(bool(x.model) and span_of(x) in new for x in stored.corrected.events)
            decided, told = decided + count, told + bool(count)
    return f"{counted(decided, 'mention')} in {counted(told, 'story')} labelled by {model}"


def _entailed_from(stored: StoredStory) -> tuple[object, ...]:
    return stored.corrected, stored.statements, stored.mapping.version_id


@transaction.atomic
def remove_labels(scenario: Scenario) -> int:
    """Gives the mentions back to the mapper, and counts the stories. The replies stay stored."""
    count = 0
    for stored in _locked(scenario.stories.filter(MODEL_LABELLED)):
        stored.mapping.model_labels = []
        derive(stored, None)
        stored.mapping.save()
        count += 1
    if count:
        # This works out the entailments of the mentions that have changed their event.
        request_mapping(scenario)
    return count


def forget_prompts_with(story: Story, scenario: Scenario) -> None:
    """Call it when the story leaves, as erasure looks for prompts under its present scenario."""
    from textmapping.corrections.chat.mention_prompts import TITLE

    topic = scenario.chat_topic
    runs = ChatRun.objects.filter(use=USE, topic=topic)
    discarded = Exchange.objects.filter(topic=topic, runs=None, title__startswith=TITLE)
    if any(str(story.pk) in run.arguments["mentions"] for run in runs) or discarded.exists():
        forget_topic(topic)


def count_by_model(stories: QuerySet[Story]) -> dict[str, ModelCounts]:
    """How many mentions and entailments of these stories each model has labelled, as exported."""
    mentions, entailments = Counter[str](), Counter[str]()
    for stored in stored_stories(stories.filter(mapping__version__isnull=False)):
        if stored.mapping.model_labels or stored.lines:
            events = stored.mapped.events
            mentions.update(x.model for x in events if x.model)
            entailments.update(filter(None, ((x.entailment or {}).get("model") for x in events)))
    return {x: ModelCounts(mentions[x], entailments[x]) for x in sorted({*mentions, *entailments})}


def _locked(stories: QuerySet[Story]) -> Iterable[StoredStory]:
    list(stories.order_by("id").select_for_update(no_key=True, of=["self"]).values("id"))
    return stored_stories(stories)
