"""Encoding a story: its words' vectors, and several vectors, or views, of each clause."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import chain, islice, pairwise

import numpy as np
from scipy.sparse import csr_array

from acquisition.corpus.cleaning import MAX_STORY_LENGTH
from loomcore.language.arrays import Floats, floats, one_thread, unit
from loomcore.language.encoder import Encoder, RememberingEncoder, load_encoder
from loomcore.messages.refusal import Refusal
from textmapping.mapping.triggers import clause_cues, find_triggers, hashed
from textmapping.stories.clauses import ArgumentRole, Clause, clause_at, find_clauses, is_main_verb
from textmapping.stories.coreference import Chain, find_chains, referents
from textmapping.stories.mentions import Mention
from textmapping.stories.parsing import STORIES_IN_BATCH, parse_stories
from textmapping.stories.phrases import Phrase, find_phrases
from textmapping.stories.story import ParsedStory, StoryRecord, Token

CONTENT = frozenset(("NOUN", "PROPN", "VERB", "AUX", "ADP", "ADJ", "ADV"))
FADING_BY_WORD = 0.9
FADING_BY_CLAUSE = 0.7
MAX_ARGUMENTS_IN_GIST = 3
MAX_REMEMBERED_TEXTS = 20_000
STEPS_IN_BATCH = 256
PLACE_BINS = np.linspace(0, 1, 8)
PLACE_BIN_WIDTH = 0.2

Views = Mapping[str, Floats]


@dataclass(frozen=True)
class EncodedStory:
    parse: ParsedStory
    clauses: Sequence[Clause]
    phrases: Sequence[Phrase]
    chains: Sequence[Chain]
    words: Floats
    """Each token's vector in its sentence."""
    views: Views
    """The views by name. Each has a unit vector, or zeros, for each clause."""
    cues: csr_array
    contents: Sequence[Sequence[int]]
    """The numbers of each clause's content words."""

    @property
    def chain_numbers(self) -> list[int]:
        """The number of each phrase's coreference chain."""
        chains = enumerate(self.chains)
        numbers = {phrase.head.number: number for number, chain in chains for phrase in chain}
        return [numbers[phrase.head.number] for phrase in self.phrases]

    @property
    def places(self) -> Floats:
        """How far into the story each clause stands, from 0 to 1."""
        return floats([clause.verb.number / len(self.parse.tokens) for clause in self.clauses])


Labelled = tuple[EncodedStory, Mapping[int, Mention]]
"""A story, and the labels of its clauses or else of its phrases, by their index."""


class StoryEncoder(RememberingEncoder):
    """Parses and encodes stories. It is also an encoder that remembers short texts."""

    def __init__(self, encoder: Encoder) -> None:
        self.word_encoder = load_encoder()
        is_same = encoder.revision == self.word_encoder.revision
        super().__init__(self.word_encoder if is_same else encoder, MAX_REMEMBERED_TEXTS)

    def encode_stories(self, stories: Iterable[StoryRecord]) -> Iterator[EncodedStory]:
        """Encodes stories in batches, each while the caller has the one before it."""
        parses = parse_stories(map(_within_limit, stories))
        grammars = (_Grammar(parse, find_triggers(parse)) for parse in parses)
        batches = iter(lambda: list(islice(grammars, STORIES_IN_BATCH)), [])
        with ThreadPoolExecutor(1) as encoding:
            started = ((batch, encoding.submit(self._words, batch)) for batch in batches)
            for earlier, _ in pairwise(chain(started, [None])):
                if earlier:
                    yield from self._finish(earlier[0], earlier[1].result())

    def encode_steps(self, steps: Iterable[StoryRecord]) -> list[EncodedStory]:
        """Encodes steps. Each gets one clause: its first verb's, or else its second word's."""
        parses = parse_stories(steps, STEPS_IN_BATCH)
        grammars = [
            _Grammar(one, find_clauses(one)[:1] or [clause_at(one, one.tokens[1])])
            for one in parses
        ]
        return self._finish(grammars, self._words(grammars))

    def _words(self, grammars: Sequence["_Grammar"]) -> list[Floats]:
        """Gives the word vectors of each story. The gists are encoded too, and remembered."""
        sentences = (sentence for grammar in grammars for sentence in grammar.parse.sentences)
        lines = [[word.text for word in sentence.tokens] for sentence in sentences]
        vectors = iter(self.word_encoder.encode_words(lines))
        self.encode([gist for grammar in grammars for gist in grammar.gists])
        return [
            floats([row for _ in one.parse.sentences for row in next(vectors)]) for one in grammars
        ]

    def _finish(self, grammars: Sequence["_Grammar"], words: list[Floats]) -> list[EncodedStory]:
        with one_thread():
            pairs = zip(grammars, words, strict=True)
            return [one.encoded(vectors, self.encode(one.gists)) for one, vectors in pairs]


def _within_limit(story: StoryRecord) -> StoryRecord:
    if len(story.text) > MAX_STORY_LENGTH:
        raise Refusal(f'The story "{story.id}" is over {MAX_STORY_LENGTH:,} characters. Split it.')
    return story


class _Grammar:
    """What is known of a story before it is encoded."""

    def __init__(self, parse: ParsedStory, clauses: Sequence[Clause]) -> None:
        self.parse = parse
        self.clauses = clauses
        self.phrases = find_phrases(parse)
        self.chains = find_chains(parse, self.phrases)
        self._referents = referents(self.chains)
        self._contents = [self._content_words(clause.verb) for clause in clauses]
        self.gists = [self._gist(clause) for clause in self.clauses]

    def encoded(self, words: Floats, gists: Floats) -> EncodedStory:
        if not self.clauses:
            return EncodedStory(
                self.parse, [], self.phrases, self.chains, words, {}, hashed([]), []
            )
        views = {name: unit(weights @ words) for name, weights in self._word_weights().items()}
        views |= {"gist": gists, **self._surroundings(views["clause"])}
        cues = hashed(clause_cues(self.parse, clause) for clause in self.clauses)
        return EncodedStory(
            self.parse, self.clauses, self.phrases, self.chains, words, views, cues, self._contents
        )

    def _gist(self, clause: Clause) -> str:
        """The clause as a step would put it: "take cake out of oven"."""
        verb, children = clause.verb, self.parse.children
        subjects = clause.heads(ArgumentRole.SUBJECT)
        actors = [head for head in subjects if not head.tag.startswith("PRP")]
        words = [*map(self._noun, actors[:1]), clause.predicate]
        others = [one for one in clause.arguments if one.role != ArgumentRole.SUBJECT]
        for argument in others[:MAX_ARGUMENTS_IN_GIST]:
            words += [argument.preposition, self._noun(argument.head)]
        words += [child.word for child in children(verb, "acomp", "oprd", "attr")]
        words += [
            child.word
            for child in children(verb, "advmod", "prep")
            if child.number > verb.number and not children(child) and not child.word.endswith("ly")
        ]
        return " ".join(filter(None, words))

    def _noun(self, head: Token) -> str:
        noun = self._referents.get(head.number, head)
        return " ".join(word.word for word in (*self.parse.children(noun, "compound"), noun))

    def _word_weights(self) -> dict[str, Floats]:
        """For each view, how much each word of the story counts in each clause."""
        names = ("verb", "clause", "subject", "objects", "sentence")
        shape = len(self.clauses), len(self.parse.tokens)
        weights = {name: np.zeros(shape, np.float32) for name in names}
        for row, clause in enumerate(self.clauses):
            verb = clause.verb
            weights["verb"][row, verb.number] = weights["clause"][row, verb.number] = 1
            for number in self._contents[row]:
                closeness = FADING_BY_WORD ** abs(number - verb.number)
                weights["clause"][row, self._meant(self.parse.tokens[number])] += closeness
            for argument in clause.arguments:
                name = "subject" if argument.role == ArgumentRole.SUBJECT else "objects"
                weights[name][row, self._meant(argument.head)] = 1
            sentence = self.parse.sentences[verb.sentence].tokens
            weights["sentence"][row, sentence[0].number : sentence[-1].number + 1] = 1
        return weights

    def _meant(self, word: Token) -> int:
        return self._referents.get(word.number, word).number

    def _content_words(self, verb: Token) -> list[int]:
        """The verb and the content words under it, without clauses that are only joined to it."""
        below = [
            child
            for child in self.parse.children(verb)
            if not (is_main_verb(child) and child.dep in ("conj", "advcl"))
        ]
        for word in below:
            below += self.parse.children(word)
        telling = (one for one in below if one.pos in CONTENT or one.number in self._referents)
        return [word.number for word in (verb, *telling)]

    def _surroundings(self, clauses: Floats) -> Views:
        numbers = np.arange(len(clauses))
        earlier = floats(np.tril(FADING_BY_CLAUSE ** abs(numbers[:, None] - numbers), -1))
        distinct = clauses - clauses.sum(axis=0) / len(clauses)
        places = floats([clause.verb.number / len(self.parse.tokens) for clause in self.clauses])
        return {
            "before": unit(earlier @ distinct),
            "after": unit(earlier.T @ distinct),
            "place": unit(np.exp(-(((places[:, None] - PLACE_BINS) / PLACE_BIN_WIDTH) ** 2))),
        }
