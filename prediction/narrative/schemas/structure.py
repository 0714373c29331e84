"""A narrative schema, and its JSON."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from prediction.narrative.events import Slot


@dataclass(frozen=True, slots=True)
class Role:
    """A typed chain: one participant, and the places in which it stands."""

    nouns: tuple[str, ...]
    """What fills them, the most typical first."""
    slots: tuple[Slot, ...]


@dataclass(frozen=True, slots=True)
class Schema:
    verbs: tuple[str, ...]
    """In their usual order of telling."""
    roles: tuple[Role, ...]
    """The first is the one that the schema grew from."""
    score: float

    @property
    def title(self) -> str:
        return self.roles[0].nouns[0]

    def _repr_svg_(self) -> str:
        """Notebooks call this to draw the schema."""
        from prediction.narrative.schemas.drawing import draw_schema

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
