"""The prompts that ask which event each marked verb of some stories tells of."""

from collections.abc import Iterator, Sequence
from itertools import count
from typing import Any, NamedTuple

from loomcore.chat.prompts import Prompt, estimate_tokens, quoted
from textmapping.corrections.chat.batches import batches, labels_in
from textmapping.corrections.chat.outline import Outline
from textmapping.stories.mentions import MentionKind, Span

TITLE = "Mentions in stories"
TOKENS_AN_ANSWER = 7
TOKENS_A_MARK = 2
UNSURE = "?"
CLASSES = {
    "whole": MentionKind.EVOKING,
    "related": MentionKind.RELATED,
    "other": MentionKind.UNRELATED,
}
BRACKETS = str.maketrans("[]", "()")

TASK = """
You are labelling verbs in stories for a corpus of script knowledge, in the manner of InScript.

A script is the set of events that make up an everyday activity. The data names one activity and \
lists its events, each with a code, a name and ways in which people have worded it. Stories about \
the activity follow, with some verbs marked like this: [12 poured]. Label each marked verb:

- An event's code, if the verb with its clause refers to that event.
- "whole", if it refers to the activity as a whole.
- "related", if it is an action or happening of this activity, but none of the listed events.
- "other", for everything else: background, states, thoughts, feelings, other activities.

How the corpus is labelled:
1. A verb takes a code only if its clause says what the event's name or one of its typical \
wordings says, in any words and whoever does it. Judge each verb by itself. About half of the \
marked verbs take none.
2. An action that only prepares, accompanies or follows an event is "related", even in the same \
sentence: picking up or handing over a tool, opening something, walking to the spot, remarking on \
it. It takes a code only where an event's wordings name that very action.
3. Stretch no event to cover something similar. What is missing from the list is "related".
4. A clause that names an event also counts where it looks back ("after mixing"), says that its \
time has come ("it was time to pay") or tells of a habit. One that only gives a purpose, a wish, a \
question, an opinion, or something that didn't happen, is mostly "other".
5. The verb that carries the meaning takes the code. One that only leads to another verb is \
"other": decided to, began, finished, let, tried, used, needed to, made sure, went and. So are \
states and descriptions.
6. Where two events fit, take the one whose wordings are closer, and mind how far the story has got.

Put a question mark after a label if a careful second reader might well give another: "E3?".
"""
FORM = '"labels": {"1": "E3", "2": "other", "3": "related?", and so on for every marked verb}'


class Marked(NamedTuple):
    """A story's text, and the mentions that are asked about, in reading order."""

    text: str
    spans: Sequence[Span]


class Verdict(NamedTuple):
    type: str | None
    kind: MentionKind
    is_sure: bool


def mention_prompts(outline: Outline, stories: Sequence[Marked]) -> list[Prompt[list[Verdict]]]:
    """Their answers, joined, hold a verdict for each span."""
    return [_prompt(outline, x, n) for n, x in enumerate(batches(stories, _tokens), 1)]


def _with_marks(story: Marked, numbers: Iterator[int]) -> str:
    """The story's own square brackets become round, so that none can pose as a mark."""
    text, parts, done = story.text.translate(BRACKETS), [], 0
    for start, end in story.spans:
        parts += [text[done:start], f"[{next(numbers)} {text[start:end]}]"]
        done = end
    return quoted("".join([*parts, text[done:]]))


def _tokens(story: Marked) -> int:
    return estimate_tokens(story.text) + (TOKENS_A_MARK + TOKENS_AN_ANSWER) * len(story.spans)


def _prompt(outline: Outline, stories: list[Marked], part: int) -> Prompt[list[Verdict]]:
    numbers, size = count(1), sum(len(story.spans) for story in stories)
    told = "\n\n".join(f"Story: {_with_marks(story, numbers)}" for story in stories)
    data = f"Activity: {outline.scenario}\n\nEvents:\n{outline.text}\n\n{told}"
    meanings: dict[str, tuple[str | None, MentionKind]] = {
        **{code.lower(): (id, MentionKind.SCRIPT) for code, id in outline.events.items()},
        **{name: (None, kind) for name, kind in CLASSES.items()},
    }
    verdicts = {
        label + mark: Verdict(*meaning, is_sure=not mark)
        for label, meaning in meanings.items()
        for mark in ("", UNSURE)
    }

    def read(fields: dict[str, Any]) -> list[Verdict]:
        return [verdicts[x] for x in labels_in(fields, dict.fromkeys(range(1, size + 1), verdicts))]

    return Prompt(f"{TITLE}, part {part}", TASK, data, FORM, read, TOKENS_AN_ANSWER * size)
