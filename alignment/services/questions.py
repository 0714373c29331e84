"""The question queue of a stored review, and what the answers so far have done."""

from functools import lru_cache
from typing import NamedTuple

from django.contrib.auth.models import User

from acquisition.models import Scenario
from alignment.decisions.edits import Answer, Batch, parse_edit
from alignment.decisions.statements import Put, load_statements
from alignment.models import Decision
from alignment.questions.queue import Queue
from alignment.questions.space import StepSpace, Wordings, wordings_of
from alignment.script.structure import Description, Event
from alignment.services.reviews import Review
from loomcore.language.arrays import one_thread
from loomcore.language.languages import ENGLISH
from loomcore.services.history import Kind
from loomcore.services.vectors import StoringEncoder

SPACES_KEPT = 4


class Effect(NamedTuple):
    """What a decision did. `answer` is None if it wasn't made in the queue."""

    decision: Decision
    answer: Answer | None
    shown: list[Description]
    """The steps that moved, of those that the reviewer saw."""
    spread: list[Description]
    """The others that moved."""
    destination: Event | None


def queue_of(scenario: Scenario, review: Review) -> Queue:
    base = review.working.base
    # A script that names no language was aligned as English, and needs no other model.
    language = str(base.provenance.get("language", ENGLISH))
    space = _space(scenario.vector_collection, wordings_of(base), language)
    with one_thread():
        return Queue(review.working, space)


def latest_effect(review: Review, user: User) -> Effect | None:
    """The effect of the decision that the user would undo next."""
    if not (decision := review.log.next_reversal(Kind.UNDO, user).edit):
        return None
    edit = decision.edit and parse_edit(decision.edit)  # Erasure can have dropped it.
    answer = edit.edits[0] if isinstance(edit, Batch) else edit
    if not isinstance(answer, Answer):
        return Effect(decision, None, [], [], None)
    returns = (said for said in load_statements(decision.reversal) if isinstance(said, Put))
    places = review.working.places
    moved = [places[step] for said in returns for step in said.steps if step in places]
    seen = {*answer.left, *answer.right}
    return Effect(
        decision,
        answer,
        [step for step, _ in moved if step.key in seen],
        [step for step, _ in moved if step.key not in seen],
        moved[0][1] if moved else None,
    )


@lru_cache(SPACES_KEPT)
def _space(collection: str, wordings: Wordings, language: str) -> StepSpace:
    """The cache's key holds the texts, so neither new steps nor erasure can leave it stale."""
    return StepSpace(wordings, StoringEncoder(collection), language)
