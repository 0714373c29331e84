"""Writing stories as CoNLL-U, with their mentions in the last column."""

import re
from collections import defaultdict
from collections.abc import Iterator
from urllib.parse import quote

from textmapping.formats.inscript_writing import Names
from textmapping.stories.mentions import MappedStory, Mention
from textmapping.stories.story import ParsedStory, Sentence, Token

Notes = dict[str, object]
RESERVED = re.compile(r"[\s|=%]")


def conllu_lines(parse: ParsedStory, mapped: MappedStory, names: Names) -> Iterator[str]:
    """Yields a story's lines. An event is noted on its first word, a participant on its last."""
    story, notes = parse.story, _notes(parse, mapped, names)
    yield f"# newdoc id = {story.id}\n"
    for number, sentence in enumerate(parse.sentences, 1):
        yield f"# sent_id = {_escaped(story.id)}-{number}\n"
        yield f"# text = {_one_line(story.text[sentence.start : sentence.end])}\n"
        for token in sentence.tokens:
            is_joined = story.text[token.end : token.end + 1].strip()
            own: Notes = {"TokenRange": f"{token.start}:{token.end}"}
            own |= {"SpaceAfter": "No"} if is_joined else {}
            yield _line(token, sentence, own | notes[token.number])
        yield "\n"


def _notes(parse: ParsedStory, mapped: MappedStory, names: Names) -> dict[int, Notes]:
    notes: dict[int, Notes] = defaultdict(dict)
    for event in mapped.events:
        for token in parse.tokens_in(event.start, event.end)[:1]:
            notes[token.number] |= _label("Event", event, names["events"].get(event.type or ""))
            models = {"EventModel": event.model}
            if entailment := event.entailment:
                notes[token.number]["Entailment"] = entailment["clause"]
                notes[token.number]["EntailmentConfirmed"] = _yes(entailment["confirmed"])
                models["EntailmentModel"] = entailment.get("model")
            notes[token.number] |= {key: name for key, name in models.items() if name}
    # Of a phrase and its head word, which InScript both labels, the phrase comes last and stays.
    for one in sorted(mapped.participants, key=lambda mention: -mention.start):
        for token in parse.tokens_in(one.start, one.end)[-1:]:
            name = names["participants"].get(one.type or "")
            notes[token.number] |= _label("Participant", one, name)
            notes[token.number] |= {} if one.chain is None else {"Chain": one.chain}
    return notes


def _label(key: str, mention: Mention, name: str | None) -> Notes:
    return ({key: name or mention.type} if mention.type else {}) | {
        f"{key}Class": mention.kind.value,
        f"{key}Range": f"{mention.start}:{mention.end}",
        f"{key}Confirmed": _yes(mention.confirmed),
    }


def _line(token: Token, sentence: Sentence, notes: Notes) -> str:
    first = sentence.tokens[0].number
    head = 0 if token.head == token.number else token.head - first + 1
    tree = (str(head), token.dep.lower()) if token.dep else ("", "")
    misc = "|".join(f"{key}={_escaped(str(value))}" for key, value in sorted(notes.items()))
    word = str(token.number - first + 1), token.text, token.lemma, token.pos, token.tag
    return "\t".join(_one_line(cell) or "_" for cell in (*word, "", *tree, "", misc)) + "\n"


def _yes(value: bool) -> str:
    return "Yes" if value else "No"


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _escaped(value: str) -> str:
    return RESERVED.sub(lambda found: quote(found[0]), value)
