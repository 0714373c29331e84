"""The JSON from which the script page draws its views."""

from typing import Any

from django.contrib.auth.models import User

from alignment.decisions.working import DOUBTFUL_BELOW, confident_events
from alignment.models import Decision
from alignment.norms.stability import FRAGILE_BELOW
from alignment.services.permissions import MAY_EDIT
from alignment.services.reviews import Review
from alignment.services.stability import load_resamples
from loomcore.services.history import Kind

RECENT_LINES = 5


def review_document(review: Review, user: User) -> dict[str, Any]:
    working, script, history = review.working, review.script, review.history
    branch, decisions = history.branch, working.decisions
    is_open = branch is None or branch.is_open_to(user)
    checked = decisions.checked | decisions.left_out
    resamples = load_resamples(review.version.scenario, script)
    stability = resamples.stability(script) if resamples else {}
    undo, redo = (review.log.next_reversal(kind, user).edit for kind in (Kind.UNDO, Kind.REDO))
    return {
        "state": review.state,
        "mayEdit": is_open and user.has_perm(MAY_EDIT),
        "undo": undo and undo.summary,
        "redo": redo and redo.summary,
        "recent": [_line(line, user) for line in reversed(review.lines[:RECENT_LINES])],
        "doubtfulBelow": DOUBTFUL_BELOW,
        "fragileBelow": FRAGILE_BELOW,
        "confident": [
            e.id for e in confident_events(working) if stability.get(e.id, 1) >= FRAGILE_BELOW
        ],
        "events": [
            {
                "id": event.id,
                "label": event.label,
                "support": event.support,
                "optional": event.optional,
                "confirmed": event.id in working.confirmed,
                "stability": stability.get(event.id),
            }
            for event in script.events
        ],
        "steps": [
            [*key, s.text, event and event.id, s.confidence, s.runners_up, s.also, key in checked]
            for key, (s, event) in working.places.items()
        ],
        "edges": [[edge.before, edge.after, edge.count] for edge in script.edges],
        "fixedOrders": script.fixed_orders,
        "alternatives": script.alternatives,
        "participants": [
            {"id": role.id, "label": role.label, "nouns": role.nouns, "events": role.events}
            for role in script.participants
        ],
        "tracks": [
            {"id": one.id, "label": one.label, "sequences": one.sequences, "events": one.events}
            for one in script.tracks
        ],
        "scenes": [
            {"id": one.id, "label": one.label, "events": one.events} for one in script.scenes
        ],
        "loops": [[loop.first, loop.last, loop.count] for loop in script.loops],
    }


def _line(line: Decision, user: User) -> dict[str, Any]:
    return {
        "author": None if line.author_id == user.pk else line.author_name,
        "summary": line.summary,
    }
