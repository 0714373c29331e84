"""Having a chat model label mentions in two rounds: their events, and then their entailment."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

from loomcore.chat.asking import Chat
from loomcore.messages.progress import Progress, no_progress
from textmapping.corrections.chat.doubts import doubts_of, most_doubtful
from textmapping.corrections.chat.mention_prompts import Marked, mention_prompts
from textmapping.corrections.chat.outline import Outline
from textmapping.corrections.chat.word_prompts import Comparison, comparison, word_prompts
from textmapping.corrections.model_labels import (
    ModelLabel,
    with_model_entailments,
    with_model_types,
)
from textmapping.corrections.statements import span_of
from textmapping.stories.mentions import MappedStory, Span

TOKENS_OF_SECOND_ROUND = 30
"""For each mention of the first."""

Annotate = Callable[[MappedStory], MappedStory]


@dataclass(frozen=True, eq=False)
class Target:
    """The script that some stories are mapped to. Without `annotate`, there is one round."""

    outline: Outline
    annotate: Annotate | None

    def typed(self, mapped: MappedStory, labels: Sequence[ModelLabel]) -> MappedStory:
        typed = with_model_types(mapped, labels)
        return self.annotate(typed) if self.annotate else typed


class Question(NamedTuple):
    mapped: MappedStory
    spans: Sequence[Span]


Questions = Mapping[Target, Mapping[int, Question]]
"""Each story has a number that no other has. No prompt holds it."""


def with_model_labels(
    stories: Sequence[MappedStory],
    targets: Mapping[str, Target],
    chat: Chat,
    report: Progress = no_progress,
) -> list[MappedStory]:
    """Has the model decide each scenario's most doubtful event mentions."""
    questions = {}
    for scenario, target in targets.items():
        doubts = {n: doubts_of(one) for n, one in enumerate(stories) if one.scenario == scenario}
        questions[target] = {n: Question(stories[n], x) for n, x in most_doubtful(doubts).items()}
    labelled = list(stories)
    for number, labels in ask_model(questions, chat, report).items():
        typed = targets[str(stories[number].scenario)].typed(stories[number], labels)
        labelled[number] = with_model_entailments(typed, labels)
    return labelled


def ask_model(questions: Questions, chat: Chat, report: Progress) -> dict[int, list[ModelLabel]]:
    """Each story's labels. A round's prompts are asked together, whatever their scripts."""
    labels = _ask_for_events(questions, chat, report)
    compared, prompts = dict[int, list[Comparison]](), []
    for target, stories in questions.items():
        own = {n: _comparisons(target, one.mapped, labels[n]) for n, one in stories.items()}
        prompts += word_prompts(target.outline, list(chain(*own.values())))
        compared |= own
    answers = chain(*chat.ask(prompts, report=report))

    def completed(label: ModelLabel, asked: Comparison) -> ModelLabel:
        words = {key: (pair.word, pair.pattern_word) for key, pair in asked.pairs.items()}
        given = {key: next(answers) for key in words}
        return label.model_copy(update={"labels": given, "words": words, "model": chat.model})

    return {number: list(map(completed, labels[number], x)) for number, x in compared.items()}


def _ask_for_events(
    questions: Questions, chat: Chat, report: Progress
) -> dict[int, list[ModelLabel]]:
    prompts, later = [], 0
    for target, stories in questions.items():
        marked = [Marked(one.mapped.story.text, one.spans) for one in stories.values()]
        prompts += mention_prompts(target.outline, marked)
        later += sum(len(one.spans) for one in marked if target.annotate) * TOKENS_OF_SECOND_ROUND
    verdicts = chain(*chat.ask(prompts, later=later, report=report))
    labels = defaultdict(list)
    for number, question in chain(*(stories.items() for stories in questions.values())):
        for span in question.spans:
            said = next(verdicts)._asdict()
            labels[number].append(ModelLabel(span=span, model=chat.model, **said))
    return labels


def _comparisons(target: Target, mapped: MappedStory, labels: list[ModelLabel]) -> list[Comparison]:
    typed = target.typed(mapped, labels)
    mentions = {span_of(one): one for one in typed.events}
    return [comparison(target.outline, typed, mentions[label.span]) for label in labels]
