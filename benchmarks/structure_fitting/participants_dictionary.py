"""Builds the table of English words that participants are found with, from WordNet 3.0.

    python -m benchmarks.structure_fitting.participants_dictionary

It takes a few minutes, and reads no labels and no text of DeScript. Refit the participants'
networks afterwards.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from nltk.corpus.reader.wordnet import Synset
from numpy.typing import NDArray

from alignment.script.english.dictionary import DICTIONARY_FILE, TENTHS
from benchmarks.induction_fitting.scenarios import paraphrase_cases, written_cases
from loomcore.files.writing import replacing, write_file
from loomcore.language.arrays import TINY, Floats, floats, shares, unit
from loomcore.language.encoder import DEFAULT_ENCODER, OnnxEncoder, load_encoder
from loomcore.language.wordnet import WORDNET, load_wordnet
from loomcore.language.words import letter_words

KINDS = {
    "person": "noun.person person.n.01 people.n.01",
    "group": "family.n.01 kin.n.02 gathering.n.01 force.n.04 team.n.01 crew.n.01",
    "place": "structure.n.01 location.n.01 facility.n.01",
    "food": "food.n.01 food.n.02",
    "substance": "substance.n.01 substance.n.07",
    "clothing": "clothing.n.01 footwear.n.02 fabric.n.01",
    "container": "container.n.01",
    "device": "device.n.01 appliance.n.02 equipment.n.01 implement.n.01",
    "artifact": "artifact.n.01",
    "body": "body_part.n.01",
    "money": "possession.n.02 medium_of_exchange.n.01 monetary_value.n.01",
    "message": "communication.n.02",
    "act": "event.n.01",
    "measure": "measure.n.02 attribute.n.02 relation.n.01",
    "physical": "physical_entity.n.01",
}
"""A sense is of a kind if it lies under one of these synsets, or in this field."""
THINGS = ("noun.artifact", "noun.food")
"""Steps mean these senses more often than the texts that WordNet counted in."""
CONCRETE = (*THINGS, "noun.person", "noun.substance", "noun.possession")
WEIGHT_OF_THINGS = 2.5
MAX_TOKENS, MAX_TOKENS_OF_PERSON = 3, 4
"""A word that the encoder has to cut into more pieces is rare."""
SENSES_READ, LETTERS_READ = 3, 90
DIMENSIONS, LEVELS = 40, 5
SHARE_OF_IRREGULAR_FORM = 0.2
CLASS_OF_KEY = {"1": 0, "2": 1, "3": 2, "4": 2, "5": 2}

Mask = NDArray[np.bool_]


class Sense(NamedTuple):
    synset: Synset
    share: float


def write_dictionary() -> None:
    encoder, counts, everyday = load_encoder(DEFAULT_ENCODER), _counts(), _everyday_words()
    words = ["", *_vocabulary(counts, everyday, encoder)]
    senses = [_senses(word) for word in words]
    table = floats([counts.get(word, [0, 0, 0]) for word in words])
    is_everyday = np.array([word in everyday for word in words]) & list(map(bool, senses))
    with replacing(DICTIONARY_FILE) as draft, draft.open("wb") as file:
        np.savez_compressed(
            file,
            words=np.frombuffer("\n".join(words).encode(), np.uint8),
            counts=np.ceil(table).clip(max=np.iinfo(np.uint16).max).astype(np.uint16),
            kind_names=np.array(list(KINDS)),
            kinds=np.round(TENTHS * floats(list(map(_kinds, senses)))).astype(np.uint8),
            meanings=_shortened(_meanings(words, senses, is_everyday, encoder), is_everyday),
        )
    licence = (WORDNET.fetch() / "LICENSE").read_text("utf-8").splitlines()
    text = "".join(f"{line.rstrip()}\n" for line in licence)
    write_file(DICTIONARY_FILE.with_suffix(".LICENSE"), text.encode())


def _counts() -> dict[str, list[float]]:
    """Twice each word's uses in WordNet's tagged texts and one for each sense, by class."""
    folder, counts = WORDNET.fetch(), defaultdict[str, list[float]](lambda: [0, 0, 0])
    for line in (folder / "index.sense").read_text("utf-8").splitlines():
        key, _, _, uses = line.split()
        word, code = key.replace("_", " ").split("%")
        counts[word][CLASS_OF_KEY[code[0]]] += 2 * int(uses) + 1
    for line in (folder / "verb.exc").read_text("utf-8").splitlines():
        form, verb, *_ = line.split()
        if form != verb and verb in counts:
            counts[form][1] += SHARE_OF_IRREGULAR_FORM * counts[verb][1]
    return dict(counts)


def _everyday_words() -> set[str]:
    """The words of the written activities, which show what steps are likely to speak of."""
    sequences = (one for case in (*written_cases(), *paraphrase_cases()) for one in case.sequences)
    words = {w for one in sequences for step in one.steps for w in letter_words(step.text.lower())}
    return words | {word.removesuffix("s") for word in words}


def _vocabulary(
    counts: dict[str, list[float]], everyday: set[str], encoder: OnnxEncoder
) -> list[str]:
    def is_wanted(word: str, tokens: int) -> bool:
        if " " in word:
            return everyday.issuperset(word.split()) and _has_sense(word, CONCRETE)
        if tokens == 1 or word in everyday or (tokens == 2 and counts[word][1]):
            return True
        if tokens <= MAX_TOKENS_OF_PERSON and _has_sense(word, ["noun.person"]):
            return True
        is_tagged = max(counts[word]) > 2
        return tokens <= MAX_TOKENS and (
            _has_sense(word, CONCRETE if is_tagged or tokens == 2 else THINGS)
        )

    words = sorted(word for word in counts if re.fullmatch("[a-z]+[- ]?[a-z]+", word))
    lengths = (len(ids) - 2 for ids in encoder.tokens(words))
    return [word for word, tokens in zip(words, lengths, strict=True) if is_wanted(word, tokens)]


def _has_sense(word: str, fields: Sequence[str]) -> bool:
    return any(sense.synset.lexname() in fields for sense in _senses(word)[:2])


def _senses(word: str) -> list[Sense]:
    """The senses of a common noun, the likeliest first."""
    name = word.replace(" ", "_")
    lemmas = [one for one in load_wordnet().lemmas(name, "n") if one.name() == name]
    weights = shares(
        [
            (one.count() + 1) ** 0.7
            / (1 + 0.3 * rank)
            * (WEIGHT_OF_THINGS if one.synset().lexname() in THINGS else 1)
            for rank, one in enumerate(lemmas)
        ]
    )
    senses = map(Sense, (one.synset() for one in lemmas), weights.tolist())
    return sorted(senses, key=lambda sense: -sense.share)


def _kinds(senses: Iterable[Sense]) -> Floats:
    kinds = np.zeros(len(KINDS), np.float32)
    for synset, share in senses:
        above = {one.name() for path in synset.hypernym_paths() for one in path}
        above.add(synset.lexname())
        kinds += [share * (not above.isdisjoint(tops.split())) for tops in KINDS.values()]
    return kinds


def _meanings(
    words: Sequence[str], senses: Sequence[list[Sense]], is_everyday: Mask, encoder: OnnxEncoder
) -> Floats:
    """Each noun's vector by its definitions, beside that by itself and its kin. Others have 0."""

    def centred(vectors: Floats) -> Floats:
        mean = vectors[is_everyday].mean(axis=0)
        return unit((vectors - mean) * vectors.any(axis=1, keepdims=True))

    rows = {word: row for row, word in enumerate(words) if senses[row]}
    named = encoder.encode_in_batches([f"the {word}" for word in rows])
    own, kin, defined = np.zeros((3, len(words), named.shape[1]), np.float32)
    own[list(rows.values())] = named
    own = centred(own)
    for row, some in enumerate(senses):
        for synset, share in some:
            if related := [rows[word] for word in _kin(synset) if word in rows]:
                kin[row] += share * own[related].mean(axis=0)
    read = [(row, sense) for row, some in enumerate(senses) for sense in some[:SENSES_READ]]
    texts = [f"{words[row]}: {sense.synset.definition()[:LETTERS_READ]}" for row, sense in read]
    vectors = encoder.encode_in_batches(texts) * floats([[sense.share] for _, sense in read])
    np.add.at(defined, [row for row, _ in read], vectors)
    return np.hstack([centred(unit(defined)), unit(own + unit(kin))])


def _kin(synset: Synset) -> list[str]:
    """The synonyms, and a name of each hypernym."""
    names = [*synset.lemma_names(), *(one.lemma_names()[0] for one in synset.hypernyms())]
    return [name.replace("_", " ") for name in names]


def _shortened(meanings: Floats, is_everyday: Mask) -> NDArray[np.int8]:
    """The directions in which everyday nouns differ most, as small whole numbers."""
    axes = np.linalg.svd(meanings[is_everyday], full_matrices=False)[2][:DIMENSIONS]
    short = meanings @ axes.T
    largest = abs(short).max(axis=1, keepdims=True).clip(min=TINY)
    return np.asarray(np.round(short / largest * LEVELS), np.int8)


if __name__ == "__main__":
    write_dictionary()
