"""A narrative schema, with its JSON and its picture."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import pygraphviz

from alignment.formats.pictures.graphviz import FONT, INK, LINE, as_text, render
from prediction.chains.events import OBJECT, SUBJECT, Slot

COLOURS = "#4f46e5", "#0f766e", "#b45309", "#be185d", "#0369a1"
FAINT = "70"
"""The opacity of the lines, which would otherwise drown the words."""
# In points:
ROW, CHARACTER, LEFT_MARGIN, RIGHT_MARGIN = 42, 6, 85, 125


@dataclass(frozen=True, slots=True)
class SchemaRole:
    """A typed chain: one participant, and the places in which it stands."""

    nouns: tuple[str, ...]
    """The nouns that fill its slots, the most typical first."""
    slots: tuple[Slot, ...]


@dataclass(frozen=True, slots=True)
class Schema:
    verbs: tuple[str, ...]
    """The verbs in their usual order of telling."""
    roles: tuple[SchemaRole, ...]
    """The participants. The first is the one that the schema grew from."""
    score: float

    @property
    def title(self) -> str:
        return self.roles[0].nouns[0]

    def _repr_svg_(self) -> str:
        """Notebooks call this to draw the schema."""
        return draw_schema(self).decode()


def schemas_json(schemas: Sequence[Schema]) -> bytes:
    documents = [
        {
            "title": schema.title,
            "score": round(schema.score, 2),
            "events": schema.verbs,
            "participants": [
                {"nouns": role.nouns, "slots": [slot._asdict() for slot in role.slots]}
                for role in schema.roles
            ],
        }
        for schema in schemas
    ]
    return _as_json({"schemas": documents})


def chains_json(chains: Sequence[Sequence[Slot]]) -> bytes:
    return _as_json({"chains": [[slot._asdict() for slot in chain] for chain in chains]})


def _as_json(document: object) -> bytes:
    return json.dumps(document, ensure_ascii=False, indent=1).encode() + b"\n"


def draw_schema(schema: Schema) -> bytes:
    """Draw the schema's events from top to bottom, with its participants on either side."""
    return render(lambda: _graph(schema), "svg", layout="neato")


def _graph(schema: Schema) -> pygraphviz.AGraph:
    graph = pygraphviz.AGraph(directed=True, strict=False, name="schema", pad=0.15, inputscale=72)
    graph.node_attr.update(shape="box", style="rounded", fontname=FONT, fontsize=12, height=0.3)
    phrases = [_phrase(verb, schema) for verb in schema.verbs]
    width = CHARACTER * max(sum(len(word) + 1 for word, _ in one) for one in phrases) + 16
    for row, phrase in enumerate(phrases):
        words = " ".join(f'<font color="{colour}">{_text(word)}</font>' for word, colour in phrase)
        place = {"pos": f"0,{-row * ROW}!", "width": width / 72}
        graph.add_node(f"event-{row}", label=f"<{words}>", color=LINE, **place)
    for upper, lower in pairwise(range(len(phrases))):
        graph.add_edge(f"event-{upper}", f"event-{lower}", color=LINE, arrowsize=0.5)
    for is_left, across in ((True, -width / 2 - LEFT_MARGIN), (False, width / 2 + RIGHT_MARGIN)):
        roles = [role for role in schema.roles if _acts(role) == is_left]
        roles.sort(key=lambda role: sum(_rows(role, schema)) / len(role.slots))
        for number, role in enumerate(roles):
            down = ((number + 0.5) * len(phrases) / len(roles) - 0.5) * ROW
            _add_role(graph, schema, role, f"{across},{-down}!")
    return graph


def _phrase(verb: str, schema: Schema) -> list[tuple[str, str]]:
    """Word the event, as in "I put letter in envelope", with a colour for each word."""
    named = {
        slot.dependency: (_nouns(role)[0], _colour(role, schema))
        for role in schema.roles
        for slot in role.slots
        if slot.verb == verb
    }
    words = [named.pop(SUBJECT, None), (verb, INK), named.pop(OBJECT, None)]
    words += [word for preposition, noun in named.items() for word in ((preposition, INK), noun)]
    return [word for word in words if word]


def _add_role(graph: pygraphviz.AGraph, schema: Schema, role: SchemaRole, pos: str) -> None:
    name, colour = f"participant-{schema.roles.index(role)}", _colour(role, schema)
    first, *others = map(_text, _nouns(role))
    more = f'<br/><font point-size="10">{", ".join(others)}</font>' if others else ""
    graph.add_node(name, label=f"<<b>{first}</b>{more}>", pos=pos, color=colour, fontcolor=colour)
    tail, head = "ew" if _acts(role) else "we"
    line = {"dir": "none", "color": colour + FAINT, "tailport": tail, "headport": head}
    for row in _rows(role, schema):
        graph.add_edge(name, f"event-{row}", **line)


def _acts(role: SchemaRole) -> bool:
    return 2 * sum(slot.dependency == SUBJECT for slot in role.slots) > len(role.slots)


def _rows(role: SchemaRole, schema: Schema) -> list[int]:
    return [schema.verbs.index(slot.verb) for slot in role.slots]


def _colour(role: SchemaRole, schema: Schema) -> str:
    return COLOURS[schema.roles.index(role) % len(COLOURS)]


def _nouns(role: SchemaRole) -> list[str]:
    return ["I" if noun == "i" else noun for noun in role.nouns]


def _text(word: str) -> str:
    """Escape a word. Graphviz refuses markup with nothing in it."""
    return as_text(word) or " "
