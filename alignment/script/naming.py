"""Choosing the step that labels each event. It needs no encoder, so edits can afford it."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise

from alignment.script.labels import shorten, starts_with_verb
from alignment.script.structure import Description, Event
from loomcore.language.words import DETERMINERS, folded_words, word_set

WORDINGS_TRIED = 16
WEIGHT_OF_PAIRS = 0.5
"""How much two words in a row count beside a single one."""
WEIGHT_OF_TRUTH = 2
"""Saying what most steps don't is this much worse than leaving out what they say."""
COST_OF_NO_VERB, COST_OF_TWO_EVENTS, COST_OF_A_FLAW, COST_OF_A_WORD = 0.2, 0.2, 0.08, 0.015
VAGUE_OR_JOINING = word_set("it them this that i me my you and or then if")

Terms = dict[str, float]


def with_labels(events: Sequence[Event]) -> list[Event]:
    """The events, with a label from a typical step for each that has none.

    The largest choose first, and none takes a label that another has, if its steps give a choice.
    """
    taken = {_gist(event.label) for event in events if event.label}
    labelled = {}
    for event in sorted((one for one in events if not one.label), key=_largest_first):
        steps = typical_first(event.descriptions)
        source = next((s for s in steps if _gist(shorten(s.text)) not in taken), steps[0])
        labelled[event.id] = replace(event, label=shorten(source.text), label_source=source.key)
        taken.add(_gist(labelled[event.id].label))
    return [labelled.get(event.id, event) for event in events]


def _largest_first(event: Event) -> tuple[int, str]:
    return -len(event.descriptions), min(step.text for step in event.descriptions)


def _gist(text: str) -> tuple[str, ...]:
    return tuple(word for word in folded_words(text) if word not in DETERMINERS)


def typical_first(steps: Iterable[Description]) -> list[Description]:
    """A step for each wording, first those whose label has most in common with all the steps."""
    steps = sorted(steps, key=lambda step: (step.text, step.position, step.sequence))
    wordings = {step.text: step for step in reversed(steps)}
    terms = {text: _terms(text) for text in wordings}
    uses = Counter(term for step in steps for term in terms[step.text])
    usual_size = sum(sum(terms[step.text].values()) for step in steps) / len(steps)

    def agreement(own: Terms) -> float:
        """An F-measure against the mean step."""
        shared = sum(weight * uses[term] for term, weight in own.items()) / len(steps)
        return (
            shared / (WEIGHT_OF_TRUTH * sum(own.values()) + usual_size or 1) * (1 + WEIGHT_OF_TRUTH)
        )

    def merit(step: Description) -> float:
        label = shorten(step.text)
        return round(agreement(_terms(label)) - _cost(label, step), 6)

    ranked = sorted(wordings.values(), key=lambda step: -round(agreement(terms[step.text]), 6))
    return sorted(ranked[:WORDINGS_TRIED], key=merit, reverse=True) + ranked[WORDINGS_TRIED:]


def _terms(text: str) -> Terms:
    """The words without articles, and each two in a row: "put on" isn't "put ... on"."""
    words = _gist(text)
    pairs = (f"{one} {other}" for one, other in pairwise(words))
    return dict.fromkeys(words, 1.0) | dict.fromkeys(pairs, WEIGHT_OF_PAIRS)


def _cost(label: str, step: Description) -> float:
    words = folded_words(label)
    flaws = (
        not VAGUE_OR_JOINING.isdisjoint(words),
        label != label.lower(),
        not label.replace(" ", "").replace("'", "").isalpha(),
    )
    return (
        COST_OF_NO_VERB * (not starts_with_verb(label))
        + COST_OF_TWO_EVENTS * bool(step.also)
        + COST_OF_A_FLAW * sum(flaws)
        + COST_OF_A_WORD * len(words)
    )
