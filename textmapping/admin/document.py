"""A story as the page's JavaScript gets it. Offsets count code points."""

from typing import Any

from django.contrib.auth.models import User
from django.utils import timezone

from loomcore.services.history import Kind
from textmapping.corrections.statements import span_of
from textmapping.entailment.evidence import Entailment
from textmapping.models import Correction
from textmapping.services.corrections import as_seen_by, own_pass
from textmapping.services.permissions import MAY_CORRECT
from textmapping.services.stories import StoredStory
from textmapping.stories.mentions import LAYERS, Layer, Mention

Document = dict[str, Any]
LINES_SHOWN = 30


def story_document(stored: StoredStory, user: User, independent: bool) -> Document:
    branch = own_pass(stored, user) if independent else None
    mapped, log = as_seen_by(stored, branch), stored.log(branch)
    imported = _imported_names(stored)
    return {
        "text": stored.row.text,
        "words": [(token.start, token.end) for token in stored.words.tokens],
        "version": stored.mapping.version_id,
        "types": {layer: list(stored.choices[layer].items()) for layer in LAYERS},
        "mentions": {x: [_mention(one, x, imported) for one in getattr(mapped, x)] for x in LAYERS},
        "implied": [[one.type, one.offset, one.probability] for one in mapped.implied],
        "seen": log.history.number,
        "history": [_line(line) for line in stored.history(branch).lines[: -LINES_SHOWN - 1 : -1]],
        "mayEdit": user.has_perm(MAY_CORRECT),
        "mayUndo": log.next_reversal(Kind.UNDO, user).edit is not None,
        "mayRedo": log.next_reversal(Kind.REDO, user).edit is not None,
    }


def _imported_names(stored: StoredStory) -> dict[tuple[Layer, tuple[int, int]], str]:
    if not (reference := stored.reference):
        return {}
    given = reference.mentions()
    return {
        (layer, span_of(mention)): label.name
        for layer in LAYERS
        for label, mention in zip(
            getattr(reference.story, layer), getattr(given, layer), strict=True
        )
    }


def _mention(mention: Mention, layer: Layer, imported: dict[Any, str]) -> Document:
    entailment = getattr(mention, "entailment", None)
    return {
        "layer": layer,
        "span": span_of(mention),
        "type": mention.type,
        "kind": mention.kind,
        "confidence": mention.confidence,
        "candidates": mention.candidates,
        "confirmed": mention.confirmed,
        "chain": getattr(mention, "chain", None),
        "entailment": entailment and _entailment(Entailment.from_json(entailment)),
        "imported": imported.get((layer, span_of(mention))),
    }


def _entailment(found: Entailment) -> Document:
    document = found.to_json()
    for index, pair in enumerate(document["words"]):
        pair["choices"] = found.choices(index)
    return document


def _line(line: Correction) -> Document:
    return {
        "author": line.author_name,
        "deed": line.summary,
        "time": timezone.localtime(line.created_at).strftime("%d %b, %H:%M"),
    }
