"""Scripts with the narratives that tell them: given, or induced from sequences or stories."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from sklearn.cluster import AgglomerativeClustering

from acquisition.corpus.cleaning import name_key
from acquisition.corpus.records import SequenceRecord, StepKey, StepRecord
from alignment.induction.methods import MIN_SEQUENCES
from alignment.induction.pipeline import induce_script
from alignment.script.structure import Script
from loomcore.language.arrays import unit
from loomcore.language.encoder import Encoder, RememberingEncoder
from loomcore.language.words import plain
from loomcore.messages.progress import Progress, part_of
from prediction.chains.events import Narrative, StoryEvent
from prediction.chains.extraction import narratives_from_sequences
from prediction.predictors.interface import Setup
from textmapping.stories.coreference import PRONOUN_GROUPS

STORIES_A_TOPIC = 15
MOST_CLUSTERED = 4_000
"""Clustering is quadratic, so further stories join the nearest topic."""
NOUNS_IN_A_NAME = 3


@dataclass(frozen=True)
class ToldScript:
    script: Script
    tellings: Sequence[Narrative]
    """The stories that tell the script. An event whose type the script lacks is an aside."""


def told_scripts(narratives: Sequence[Narrative], setup: Setup) -> list[ToldScript]:
    """Pair scripts with narratives. A given script replaces its scenario's sequences."""
    groups = defaultdict[tuple[str, bool], list[Narrative]](list)
    for narrative in (one for one in narratives if one.events):
        groups[name_key(narrative.scenario), narrative.from_steps].append(narrative)
    given = []
    for number, script in enumerate(setup.scripts):
        setup.progress(0.2 * number / len(setup.scripts), "Reading scripts")
        groups.pop((name_key(script.scenario), True), None)
        stories = groups.pop((name_key(script.scenario), False), [])
        given.append(ToldScript(script, [*script_narratives(script), *stories]))
    if not groups:
        return given
    encoder = RememberingEncoder(setup.need_encoder())
    unnamed = groups.pop(("", False), [])
    topics = [*groups.values(), *_topics(unnamed, encoder, part_of(setup.progress, 0.2, 0.7))]
    for number, topic in enumerate(topics):
        progress = part_of(
            setup.progress, *(0.7 + 0.3 * (number + x) / len(topics) for x in (0, 1))
        )
        given.append(_induced(topic, encoder, progress))
    return given


def script_narratives(script: Script) -> Iterator[Narrative]:
    steps = defaultdict[str, list[StepRecord]](list)
    for step, event in sorted(script.placements(), key=lambda pair: pair[0].key):
        steps[step.sequence].append(StepRecord(step.position, step.text, event.id if event else ""))
    records = (SequenceRecord(script.scenario, id, tuple(one)) for id, one in steps.items())
    return narratives_from_sequences(records)


def _topics(
    stories: list[Narrative], encoder: Encoder, progress: Progress
) -> list[list[Narrative]]:
    """Cluster the stories by Ward's method, each as the mean of its events' vectors."""
    count = min(len(stories), MOST_CLUSTERED) // STORIES_A_TOPIC
    if count < 2:
        return [stories] if stories else []
    means = []
    for number, story in enumerate(stories):
        progress(number / len(stories), "Finding topics")
        means.append(encoder.encode([plain(x) for x in _steps(story)]).mean(axis=0))
    vectors = unit(means - np.mean(means, axis=0))
    sample = np.linspace(0, len(stories) - 1, min(len(stories), MOST_CLUSTERED)).astype(int)
    labels = AgglomerativeClustering(count).fit_predict(vectors[sample])
    centres = unit([vectors[sample[labels == label]].mean(axis=0) for label in range(count)])
    topics = defaultdict[int, list[Narrative]](list)
    for story, topic in zip(stories, (vectors @ centres.T).argmax(axis=1), strict=True):
        topics[topic].append(story)
    return list(topics.values())


def _induced(narratives: Sequence[Narrative], encoder: Encoder, progress: Progress) -> ToldScript:
    name = narratives[0].scenario or _topic_name(narratives)
    script = Script(name, (), ())
    if len(narratives) >= MIN_SEQUENCES:
        steps = (tuple(StepRecord(*x) for x in enumerate(_steps(one))) for one in narratives)
        records = [SequenceRecord(name, str(number), one) for number, one in enumerate(steps)]
        script = induce_script(records, encoder, report=progress)
    types = {step.key: event.id for event in script.events for step in event.descriptions}

    def typed(number: int, narrative: Narrative) -> Iterator[StoryEvent]:
        for place, event in enumerate(narrative.events):
            step = event.sentence if narrative.from_steps else place
            yield replace(event, type=types.get(StepKey(str(number), step), ""))

    tellings = [replace(one, events=tuple(typed(n, one))) for n, one in enumerate(narratives)]
    return ToldScript(script, tellings)


def _steps(narrative: Narrative) -> list[str]:
    """Word a narrative as the crowd's steps. A story's step is an event with resolved pronouns."""
    if narrative.from_steps:
        return [sentence.removeprefix("I ") for sentence in narrative.sentences]
    return [str(_without_speaker(event)) for event in narrative.events]


def _without_speaker(event: StoryEvent) -> StoryEvent:
    is_pronoun = event.subject and event.subject.noun in PRONOUN_GROUPS
    return replace(event, subject=None) if is_pronoun else event


def _topic_name(stories: Sequence[Narrative]) -> str:
    events = (event for story in stories for event in story.events)
    nouns = Counter(one.noun for event in events for _, one in event.arguments())
    named = [noun for noun, _ in nouns.most_common() if noun not in PRONOUN_GROUPS]
    return ", ".join(named[:NOUNS_IN_A_NAME]) or "unnamed"
