"""The prompts that ask how the words of a mention's clause relate to those of its pattern."""

from collections.abc import Iterator, Sequence
from itertools import count
from typing import Any, NamedTuple

from loomcore.chat.prompts import Prompt, estimate_tokens, quoted
from textmapping.corrections.chat.batches import batches, labels_in
from textmapping.corrections.chat.mention_prompts import BRACKETS
from textmapping.corrections.chat.outline import Outline
from textmapping.corrections.entailments import word_key
from textmapping.entailment.evidence import Entailment, WordPair
from textmapping.entailment.labels import ALIGNED_LABELS, VERB_LABELS, WordLabel
from textmapping.stories.mentions import EventMention, MappedStory

TITLE = "Entailment in stories"
TOKENS_A_PAIR = 17
TOKENS_AN_ANSWER = 8
CONTEXT = 160
"""The most characters of a sentence on each side of its verb."""

TASK = """
You are labelling word pairs for a study of textual entailment between stories and scripts.

Each sentence in the data comes from a story about one activity. Its verb in square brackets tells \
of the event that is named before the sentence. Numbered pairs follow: a word of the story, an \
arrow, and the word that a plain description of the event has in its place. Label how the story's \
word, in the sense that it has in the sentence, relates to the other. Take the first that fits.

For a pair of verbs:
- identity: the same verb, perhaps misspelt
- diathesis: the same action in another voice ("the hole was dug" -> dig; "the tree went in" -> put)
- phrasal_verb: the same meaning, with a particle on one side (dig out -> dig; pick out -> choose)
- synonymy: the same meaning here (purchase -> buy)
- hyponymy: the story's verb is more specific (snip -> cut)
- hypernymy: the story's verb is more general (acquire -> buy)
- incorporation: one verb holds the other's object or means ("poured water" -> water)
- inference: another action, from which a reader infers this one ("looked at the trees" -> choose)
- no_match: none of these

For a pair of nouns:
- identity: the same noun, perhaps misspelt
- synonymy: the same meaning here (soil -> dirt)
- hyponymy: the story's noun is more specific (birch -> tree)
- hypernymy: the story's noun is more general (tool -> shovel)
- meronymy: it is a part, substance or member of the other (trunk -> tree)
- holonymy: the other is a part, substance or member of it (forest -> tree)
- co_hyponymy: two kinds of one thing (car -> truck)
- instance: a name or number that stands for it (Greenleaf -> nursery)
- inference: the context shows that it plays the same role (compost -> dirt)
- no_match: none of these
"""
FORM = '"labels": {"1": "synonymy", "2": "inference", and so on for every pair}'


class Comparison(NamedTuple):
    """A mention in its sentence, with the pairs that are asked about under their keys."""

    heading: str
    pairs: dict[str, WordPair]


def comparison(outline: Outline, mapped: MappedStory, mention: EventMention) -> Comparison:
    """A word that meets itself or nothing needs no model."""
    if not (mention.entailment and mapped.parse):
        return Comparison("", {})
    found = Entailment.from_json(mention.entailment)
    pairs = {
        word_key(found, index): pair
        for index, pair in enumerate(found.words)
        if pair.word and pair.pattern_word and pair.label != WordLabel.IDENTITY
        if outline.may_quote(pair.pattern_word)
    }
    sentence = next(one for one in mapped.parse.sentences if one.end > mention.start)
    text, start, end = mapped.story.text.translate(BRACKETS), mention.start, mention.end
    before = text[max(sentence.start, start - CONTEXT) : start]
    after = text[end : min(sentence.end, end + CONTEXT)]
    told = quoted(f"{before}[{text[start:end]}]{after}")
    return Comparison(f"Event: {outline.labels[found.event]}. Sentence: {told}", pairs)


def word_prompts(outline: Outline, asked: Sequence[Comparison]) -> list[Prompt[list[str]]]:
    """Their answers, joined, hold a label for each pair."""
    parts = batches((one for one in asked if one.pairs), _tokens)
    return [_prompt(outline, part, number) for number, part in enumerate(parts, 1)]


def _tokens(one: Comparison) -> int:
    return estimate_tokens(one.heading) + TOKENS_A_PAIR * len(one.pairs)


def _lines(one: Comparison, numbers: Iterator[int]) -> Iterator[str]:
    yield one.heading
    for key, pair in one.pairs.items():
        words = quoted(f"{pair.word} -> {pair.pattern_word}")
        yield f"{next(numbers)}. {'verbs' if key == 'verb' else 'nouns'}: {words}"


def _prompt(outline: Outline, asked: list[Comparison], part: int) -> Prompt[list[str]]:
    numbers = count(1)
    told = "\n\n".join("\n".join(_lines(one, numbers)) for one in asked)
    keys = enumerate((key for one in asked for key in one.pairs), 1)
    choices = {n: VERB_LABELS if key == "verb" else ALIGNED_LABELS for n, key in keys}

    def read(fields: dict[str, Any]) -> list[str]:
        return labels_in(fields, choices)

    data = f"Activity: {outline.scenario}\n\n{told}"
    return Prompt(f"{TITLE}, part {part}", TASK, data, FORM, read, TOKENS_AN_ANSWER * len(choices))
