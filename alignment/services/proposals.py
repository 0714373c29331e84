"""A chat model's proposal for a script: asking for it, accepting it, and taking that back."""

from collections.abc import Collection
from dataclasses import replace
from typing import TYPE_CHECKING

from django.contrib.auth.models import User
from django.db import transaction
from django.urls import reverse
from django.utils import timezone

from acquisition.models import Scenario
from acquisition.services.scenarios import lock_scenario
from alignment.decisions.statements import PartStatement, load_statements
from alignment.models import Decision, StoredProposal
from alignment.revision.changes import count_changes
from alignment.revision.proposal import Proposal
from alignment.script.advice import REVISED_BY, in_words
from alignment.script.packing import pack, unpack
from alignment.script.serials import Serials
from alignment.script.structure import Script
from alignment.services.decisions import columns_of, take_back
from alignment.services.history import NextLine
from alignment.services.reviews import Review, load_review, require_review
from alignment.services.versions import with_edits
from loomcore.jobs.kinds import Store
from loomcore.messages.progress import Progress
from loomcore.messages.refusal import Conflict, Refusal
from loomcore.models import ChatRun
from loomcore.services.chat_runs import Use, open_run
from loomcore.services.history import Kind

if TYPE_CHECKING:
    from loomcore.chat.asking import Chat

REVISE = "revise"
ACCEPTED = "accepted a model's revision"
"""Stored decisions are found by this start of their summary, so it can't change."""
USE = Use(
    "alignment.services.proposals.revise",
    lambda run: reverse("revision", args=[run.subject]),
    "The scenario's name and the distinct wordings of its steps, grouped by event. A second prompt "
    "has the doubtful steps with their neighbours, and the participants' nouns.",
    lambda run: start_revision(Scenario.objects.get(pk=int(run.subject))),
)


def start_revision(scenario: Scenario) -> ChatRun:
    """Its prompts show the script as it is now, whatever happens until the replies come."""
    state, title = require_review(scenario).state, f"Revise {scenario.name}"
    return open_run(REVISE, scenario.pk, title, topic=scenario.chat_topic, arguments={"at": state})


def revise(run: ChatRun, chat: "Chat", report: Progress) -> Store:
    from alignment.revision.pipeline import ask_for_revision
    from loomcore.services.vectors import StoringEncoder

    scenario = Scenario.objects.get(pk=int(run.subject))
    review = load_review(scenario, until=run.arguments["at"])
    assert review, "A run starts only where there is a script."
    encoder = StoringEncoder(scenario.vector_collection)
    revised = ask_for_revision(review.working, chat, encoder, report=report)

    def store() -> str:
        lock_scenario(scenario)
        fields = {"run_id": run.pk, "model": chat.model, "body": pack(revised)}
        stored, _ = StoredProposal.objects.update_or_create(
            fields | {"created_at": timezone.now()}, scenario=scenario
        )
        changes = proposal_of(stored, require_review(scenario)).changes
        return f"Proposed by {chat.model}: {in_words(count_changes(changes))}"

    return store


def stored_proposal(scenario: Scenario) -> StoredProposal | None:
    return StoredProposal.objects.filter(scenario=scenario).first()


def proposal_of(stored: StoredProposal, review: Review, ids: Serials | None = None) -> Proposal:
    replay = review.replay
    body = replay.nouns.script(stored.body) if replay.nouns else stored.body
    revised = unpack(body, review.script.scenario, replay.texts.included)
    revised = replace(revised, provenance={REVISED_BY: stored.model})
    return Proposal(review.working, revised, (ids or Serials(review.script)).new_id)


def script_if_accepted(scenario: Scenario) -> Script:
    review, stored = require_review(scenario), stored_proposal(scenario)
    if stored and (proposal := proposal_of(stored, review)).changes:
        return proposal.accept(proposal.changes).working.script
    return review.script


@transaction.atomic
def accept(scenario: Scenario, user: User | None, keys: Collection[str] | None = None) -> str:
    """Makes one decision of the changes with these keys, or of all. Returns them in words."""
    lock_scenario(scenario)
    if not (stored := stored_proposal(scenario)):
        raise Refusal("There is no proposal to accept. Revise the script first.")
    review = require_review(scenario)
    proposal = proposal_of(stored, review, line := NextLine(scenario, review.working.base))
    chosen = [one for one in proposal.changes if keys is None or one.key in keys]
    if keys and len(chosen) < len(set(keys)):
        raise Conflict("Nothing was accepted: the script has changed. Check how it looks now.")
    if keys is not None and not chosen:
        raise Refusal("Nothing was accepted. Tick the changes that you want.")
    words = in_words(count_changes(chosen))
    if chosen:
        line.store(Kind.EDIT, user, f"{ACCEPTED}: {words}", **columns_of(proposal.accept(chosen)))
        # The question queue starts from a version's confidences.
        with_edits(scenario, require_review(scenario), user)
    return words


def acceptances(review: Review) -> list[Decision]:
    """The decisions in force that took a model's advice, the latest first."""
    in_force = {line.number for line in review.history.in_force}
    lines = review.lines.filter(kind=Kind.EDIT, summary__startswith=ACCEPTED)
    return [line for line in lines if line.number in in_force]


@transaction.atomic
def undo_acceptance(scenario: Scenario, user: User, number: int) -> None:
    """Reviewers' later decisions about steps outlast this. Those about its parts wouldn't."""
    lock_scenario(scenario)
    review = require_review(scenario)
    if [line.number for line in acceptances(review)[:1]] != [number]:
        raise Conflict("Nothing was undone: the script has changed. Check how it looks now.")
    since = [line.number for line in review.history.in_force if line.number >= number]
    own, *later = scenario.decisions.filter(number__in=since)
    if _changes_parts(own) and (built := next(filter(_changes_parts, later), None)):
        raise Conflict(f"Nothing was undone: since then, {built}. Undo that first.")
    take_back(scenario, user, number)


def dismiss(scenario: Scenario) -> None:
    StoredProposal.objects.filter(scenario=scenario).delete()


def _changes_parts(line: Decision) -> bool:
    return any(isinstance(said, PartStatement) for said in load_statements(line.statements))
