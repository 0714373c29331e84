"""A story as the page's JavaScript gets it. Offsets count code points."""

from typing import Any

from django.contrib.auth.models import User
from django.utils import timezone

from textmapping.corrections.applying import span_of
from textmapping.entailment.evidence import Entailment
from textmapping.models import Correction
from textmapping.services.corrections import REDO, UNDO, as_seen_by, to_retract
from textmapping.services.permissions import MAY_CORRECT
from textmapping.services.stories import StoredStory
from textmapping.stories.mentions import LAYERS, Layer, Mention

Document = dict[str, Any]
LINES_SHOWN = 30
DEEDS = {
    "accept": "accepted",
    "retype": "retyped",
    "add": "added",
    "remove": "removed",
    "resize": "resized",
    "chain": "changed the chain of",
    "pattern": "picked a pattern for",
    "word": "relabelled a word of",
    "entailment": "confirmed the entailment of",
    UNDO: "undid a correction",
    REDO: "redid a correction",
}


def story_document(stored: StoredStory, user: User, independent: bool) -> Document:
    own = user.get_username() if independent else None
    mapped, history = as_seen_by(stored, own), stored.history(own)
    imported = _imported_names(stored)
    return {
        "text": stored.row.text,
        "words": [(token.start, token.end) for token in stored.words.tokens],
        "version": stored.mapping.version_id,
        "types": {layer: list(stored.choices[layer].items()) for layer in LAYERS},
        "mentions": {x: [_mention(one, x, imported) for one in getattr(mapped, x)] for x in LAYERS},
        "implied": [[one.type, one.offset, one.probability] for one in mapped.implied],
        "seen": history[-1].pk if history else 0,
        "history": [_line(line, stored.row.text) for line in history[: -LINES_SHOWN - 1 : -1]],
        "mayEdit": user.has_perm(MAY_CORRECT),
        "mayUndo": to_retract(stored, user, UNDO, independent) is not None,
        "mayRedo": to_retract(stored, user, REDO, independent) is not None,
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


def _line(line: Correction, text: str) -> Document:
    spans = [statement["span"] for statement in line.statements]
    what = f"“{text[slice(*spans[0])]}”" if len(spans) == 1 else f"{len(spans)} mentions"
    return {
        "author": line.author_name,
        "deed": f"{DEEDS[line.action]} {what}" if spans else DEEDS[line.action],
        "time": timezone.localtime(line.created_at).strftime("%d %b, %H:%M"),
    }
