"""How two words relate: by a path in WordNet or, where it has none, by the encoder's likeness."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, lru_cache
from threading import RLock
from typing import TYPE_CHECKING, NamedTuple

from loomcore.language.encoder import Encoder
from loomcore.language.wordnet import load_wordnet
from textmapping.entailment.labels import WordLabel

if TYPE_CHECKING:
    from nltk.corpus.reader.wordnet import Synset

WORDS_REMEMBERED = 2**15
VECTORS_REMEMBERED = WORDS_REMEMBERED // 8
MAX_STEPS_UP = {"n": 4, "v": 2}
# Nearly any two nouns meet under "artifact" or "substance", which says nothing of them.
MIN_DEPTH_OF_SHARED_KIND = 5
TOO_GENERAL = (
    "entity.",
    "physical_entity.",
    "abstraction.",
    "object.n.01",
    "whole.n.02",
    "matter.",
)

Path = tuple[str, ...]

_LOCK = RLock()


class Relation(NamedTuple):
    label: WordLabel
    path: Path = ()
    reason: str = ""


class WordLikeness:
    """The cosine of two words' vectors, rounded so that ties fall alike on every machine."""

    def __init__(self, encoder: Encoder) -> None:
        self._vector = lru_cache(VECTORS_REMEMBERED)(lambda word: encoder.encode([word])[0])

    def __call__(self, word: str, other: str) -> float:
        return round(float(self._vector(word) @ self._vector(other)), 2)


@contextmanager
def wordnet_lock() -> Iterator[None]:
    """Lets one thread at a time use WordNet, as NLTK's reader seeks in files that all share."""
    with _LOCK:
        yield


@lru_cache(WORDS_REMEMBERED)
def senses(lemma: str, pos: str) -> tuple["Synset", ...]:
    """A lemma's senses, the commonest first. `pos` is "n" or "v"."""
    return tuple(load_wordnet().synsets(lemma.replace(" ", "_"), pos))


@lru_cache(WORDS_REMEMBERED)
def base_form(word: str, pos: str) -> str | None:
    """The word's base form, or None where WordNet has no such noun or verb."""
    form: str | None = load_wordnet().morphy(word, pos)
    return form


@lru_cache(WORDS_REMEMBERED)
def is_mostly_verb(word: str) -> bool:
    """Whether the word is more often a verb than a noun in WordNet's tagged corpus."""
    return _uses(word, "v") > _uses(word, "n")


@lru_cache(WORDS_REMEMBERED)
def verbs_of(noun: str) -> frozenset[str]:
    """The verbs that share a noun's stem: "frost" for "frosting"."""
    forms = (
        form
        for lemma in load_wordnet().lemmas(noun, "n")
        for form in lemma.derivationally_related_forms()
    )
    derived = {form.name() for form in forms if form.synset().pos() == "v"}
    return frozenset({noun, base_form(noun, "v") or noun} | derived)


def kind_relation(sense: "Synset", other: "Synset") -> Relation | None:
    """Whether the two are one, or one is a kind of the other."""
    if sense == other:
        return Relation(WordLabel.SYNONYMY, (sense.name(),))
    if path := _kinds(sense).get(other.name()):
        is_name = bool(sense.instance_hypernyms())
        return Relation(WordLabel.INSTANCE if is_name else WordLabel.HYPONYMY, path)
    if path := _kinds(other).get(sense.name()):
        return Relation(WordLabel.HYPERNYMY, path[::-1])
    return None


def noun_relation(sense: "Synset", other: "Synset") -> Relation | None:
    if relation := kind_relation(sense, other):
        return relation
    if path := _part_path(sense, other):
        return Relation(WordLabel.MERONYMY, path)
    if path := _part_path(other, sense):
        return Relation(WordLabel.HOLONYMY, path[::-1])
    if shared := _parents(sense) & _parents(other):
        return Relation(WordLabel.CO_HYPONYMY, (sense.name(), min(shared), other.name()))
    return None


@cache
def neighbourhood(sense: "Synset") -> frozenset[str]:
    """The senses above this one and its wholes. Any two related nouns share one of these."""
    return frozenset(_kinds(sense)) | frozenset(_wholes(sense))


def _uses(word: str, pos: str) -> int:
    lemmas = load_wordnet().lemmas(base_form(word, pos) or word, pos)
    return sum(lemma.count() for lemma in lemmas[:3])


@cache
def _kinds(sense: "Synset") -> dict[str, Path]:
    """The sense and those a few steps above it, each with its shortest path."""
    paths: dict[str, Path] = {sense.name(): (sense.name(),)}
    level = [sense]
    for _ in range(MAX_STEPS_UP[sense.pos()]):
        steps = [(low, high) for low in level for high in _above(low)]
        for low, high in steps:
            paths.setdefault(high.name(), (*paths[low.name()], high.name()))
        level = [high for _, high in steps]
    return paths


@cache
def _above(sense: "Synset") -> list["Synset"]:
    # NLTK gives them in the order of a set.
    above = sorted(sense.hypernyms() + sense.instance_hypernyms())
    return [kind for kind in above if not kind.name().startswith(TOO_GENERAL)]


@cache
def _parents(sense: "Synset") -> frozenset[str]:
    return frozenset(
        parent.name() for parent in _above(sense) if parent.max_depth() >= MIN_DEPTH_OF_SHARED_KIND
    )


@cache
def _wholes(sense: "Synset") -> dict[str, Path]:
    paths: dict[str, Path] = {}
    for whole in _holonyms(sense):
        paths[whole.name()] = sense.name(), whole.name()
        for larger in _holonyms(whole):
            paths.setdefault(larger.name(), (*paths[whole.name()], larger.name()))
    return paths


def _holonyms(sense: "Synset") -> Iterator["Synset"]:
    yield from sorted(sense.part_holonyms() + sense.substance_holonyms() + sense.member_holonyms())


def _part_path(part: "Synset", whole: "Synset") -> Path | None:
    """The path from a part to a whole or to a kind above it: an oak has a tree's trunk."""
    wholes = _wholes(part)
    above = _kinds(whole).items() if wholes else ()
    return next((wholes[kind] + path[-2::-1] for kind, path in above if kind in wholes), None)
