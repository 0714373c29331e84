"""A chat model's labels of a scenario's doubtful mentions: asking for them, and removing them."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

from django.db import transaction
from django.db.models import Q, QuerySet
from django.urls import reverse

from acquisition.models import Scenario, Story
from alignment.services.versions import release_version
from loomcore.jobs.kinds import Store
from loomcore.messages.progress import Progress
from loomcore.messages.refusal import Refusal
from loomcore.messages.wording import counted
from loomcore.models import ChatRun, Exchange
from loomcore.models.chats import GONE
from loomcore.services.chat_runs import drop_runs, forget_topic, has_begun, open_run, unfinished_run
from textmapping.corrections.chat.doubts import Doubts, doubts_of, most_doubtful
from textmapping.corrections.model_labels import ModelLabel, dump_model_labels
from textmapping.corrections.statements import Chained, Compared, span_of
from textmapping.services import scripts
from textmapping.services.languages import require_mappable
from textmapping.services.mappings import request_mapping
from textmapping.services.overview import CHAT_USE, MODEL_LABELLED
from textmapping.services.stories import StoredStory, derive, included_stories, stored_stories
from textmapping.stories.mentions import MappedStory

if TYPE_CHECKING:
    from loomcore.chat.asking import Chat

USE = CHAT_USE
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
    """Chooses the mentions to ask about, or resumes the unfinished run. It sends nothing.

    A run that was only opened gives way if the script or people's labels have changed since.
    """
    if (run := unfinished_run(USE, scenario.pk)) and has_begun(run):
        return run
    arguments = None
    try:
        arguments = _arguments(scenario)
    finally:
        if run and run.arguments != arguments:
            drop_runs(Q(pk=run.pk, finished_at=None))
    title = f"Label the doubtful mentions of {scenario.name}"
    return open_run(USE, scenario.pk, title, topic=scenario.chat_topic, arguments=arguments)


def start_again(run: ChatRun) -> ChatRun:
    return start_labelling(Scenario.objects.get(pk=int(run.subject)))


def _arguments(scenario: Scenario) -> dict[str, Any]:
    require_mappable(scenario)
    version = release_version(scenario)
    stories = included_stories().filter(scenario=scenario, mapping__version=version)
    if not (version and stories.exists()):
        raise Refusal(f'No story of "{scenario.name}" is mapped to its script. Map them first.')
    if not (chosen := most_doubtful({x.row.pk: _doubts(x) for x in stored_stories(stories)})):
        raise NothingToAsk(
            f'"{scenario.name}" has no doubtful mention left for a model, which labels a third '
            "of the event mentions at most."
        )
    mentions = {str(pk): list(map(list, spans)) for pk, spans in chosen.items()}
    return {"version": version.pk, "mentions": mentions}


def result_url(run: ChatRun) -> str:
    return f"{reverse('admin:acquisition_story_changelist')}?scenario__id__exact={run.subject}"


def _doubts(stored: StoredStory) -> Doubts:
    if stored.is_labelled_by_file or stored.is_foreign:
        return Doubts(0, {})
    said = (one for one in stored.statements if not isinstance(one, Chained))
    settled = [one.span for one in said if isinstance(one, Compared) or one.layer == "events"]
    asked = [label.span for label in stored.model_labels]
    return doubts_of(stored.base, [*settled, *stored.paraphrased, *asked], len(asked))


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
def remove_labels(scenario: Scenario, run: ChatRun | None = None) -> int:
    """Gives the mentions, or only a run's, back to the mapper, and counts the stories."""
    count = 0
    for stored in _locked(scenario.stories.filter(MODEL_LABELLED)):
        asked = run.arguments["mentions"].get(str(stored.row.pk), []) if run else None
        rows = stored.mapping.model_labels
        stored.mapping.model_labels = [x for x in rows if not (asked is None or x["span"] in asked)]
        derive(stored, None)
        stored.mapping.save()
        count += 1
    if count:
        # This works out the entailments of the mentions that have changed their event.
        request_mapping(scenario)
    return count


def take_back(run: ChatRun) -> int:
    return remove_labels(Scenario.objects.get(pk=int(run.subject)), run)


def forget_prompts_with(story: Story, scenario: Scenario) -> None:
    """Call it when the story leaves, as erasure looks for prompts under its present scenario."""
    topic = scenario.chat_topic
    runs = ChatRun.objects.filter(use=USE, topic=topic)
    discarded = Exchange.objects.filter(use=USE, topic=topic, runs=None)
    if any(str(story.pk) in run.arguments["mentions"] for run in runs) or discarded.exists():
        forget_topic(topic, USE)


def count_by_model(stories: QuerySet[Story]) -> dict[str, ModelCounts]:
    """How many mentions and entailments of these stories each model has labelled, as exported."""
    mentions, entailments = Counter[str](), Counter[str]()
    for stored in stored_stories(stories.filter(mapping__isnull=False)):
        if stored.mapping.model_labels or stored.lines or hasattr(stored.row, "reference"):
            events = stored.mapped.events
            mentions.update(x.model for x in events if x.model)
            entailments.update(filter(None, ((x.entailment or {}).get("model") for x in events)))
    return {x: ModelCounts(mentions[x], entailments[x]) for x in sorted({*mentions, *entailments})}


def _locked(stories: QuerySet[Story]) -> Iterable[StoredStory]:
    list(stories.order_by("id").select_for_update(no_key=True, of=["self"]).values("id"))
    return stored_stories(stories)
