"""Events as runs of numbered components, and the network that reads them."""

import random
from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise

import torch

from prediction.chains.events import SUBJECT, Narrative, StoryEvent
from prediction.predictors.neural.network import Reader, Tokens
from prediction.predictors.neural.training import PADDING, Tensor, in_batches, padded

RELATION, VERB, NOUN = range(3)
MOST_TOKENS = 30, 4000, 1500
KINDS = RELATION, VERB, NOUN, NOUN, RELATION, NOUN
"""An event is the protagonist's dependency, verb, subject, object, preposition and its object."""
FORWARD, BACKWARD = range(2)
"""One of these tokens starts each run, to say in which direction it is read."""
WINDOW = 40
BATCH = 12
WEIGHT_OF_ARGUMENTS = 0.4


def components(event: StoryEvent, protagonist: int | None) -> tuple[str, ...]:
    slot = event.slot(protagonist)
    return slot.dependency if slot else "", event.predicate, *event.frame


class Components:
    """Numbers the components of events. Each kind of component has a span of the numbers."""

    def __init__(self, tokens: Sequence[Tokens]) -> None:
        self.tokens = tokens
        edges = list(accumulate(map(len, tokens), initial=BACKWARD + 1))
        self.spans, self.size = [slice(*pair) for pair in pairwise(edges)], edges[-1]

    @classmethod
    def of(cls, narratives: Iterable[Narrative]) -> "Components":
        words: tuple[list[str], ...] = [SUBJECT], [], []
        for event in (event for narrative in narratives for event in narrative.events):
            words[VERB].append(event.predicate)
            for dependency, argument in event.arguments():
                words[RELATION].append(dependency)
                words[NOUN].append(argument.noun)
        return cls(list(map(Tokens.frequent, words, MOST_TOKENS)))

    def number(self, kind: int, word: str) -> int:
        return int(self.spans[kind].start + self.tokens[kind].number(word))

    def word(self, kind: int, number: int) -> str:
        return self.tokens[kind].words[number - int(self.spans[kind].start)]

    def numbered(self, events: Iterable[StoryEvent], protagonist: int) -> list[int]:
        return [x for one in events for x in map(self.number, KINDS, components(one, protagonist))]

    def batches(self, narratives: Sequence[Narrative], chance: random.Random) -> list[Tensor]:
        """Batch each narrative once, in a random direction and mostly for its main entity."""
        runs = []
        for narrative in narratives:
            chains = narrative.chains()
            (chain,) = chance.choices(chains, [len(one.slots) ** 2 for one in chains])
            direction = chance.choice((FORWARD, BACKWARD))
            events = narrative.events[:: -1 if direction == BACKWARD else 1]
            for start in range(0, len(events), 2 * WINDOW):
                part = events[start : start + 2 * WINDOW]
                runs.append([direction, *self.numbered(part, chain.entity)])
        return [padded(batch) for batch in in_batches(runs, BATCH, len, chance)]


class ComponentReader(Reader):
    def __init__(self, components: Components) -> None:
        super().__init__(components.size)
        self.spans = components.spans

    def odds(self, outputs: Tensor, kind: int) -> Tensor:
        """Return the log probabilities of this kind's tokens."""
        return self.logits(outputs, self.spans[kind]).log_softmax(-1)

    def loss(self, batch: Tensor) -> Tensor:
        """Return the mean loss of an event, in which its verb and dependency count most."""
        outputs, _ = self.read(batch[:, :-1].clamp(min=0))
        targets = batch[:, 1:].reshape(-1, len(KINDS))
        real = targets[:, 0] != PADDING
        places = outputs.reshape(len(targets), len(KINDS), -1)[real].unbind(1)
        total = 0
        for place, kind in enumerate(KINDS):
            span = self.spans[kind]
            logits, wanted = self.logits(places[place], span), targets[real, place] - span.start
            weight = 1 if place <= KINDS.index(VERB) else WEIGHT_OF_ARGUMENTS
            total += weight * torch.nn.functional.cross_entropy(logits, wanted)
        return total
