"""Revising a script that stands in no project, so that every change is taken."""

from dataclasses import replace

from alignment.decisions.statements import Rank
from alignment.decisions.working import WorkingScript, sure_steps
from alignment.revision.changes import Change
from alignment.revision.pipeline import ask_for_revision
from alignment.revision.proposal import Proposal
from alignment.script.advice import advice_in
from alignment.script.serials import Serials
from alignment.script.structure import Script
from loomcore.chat.asking import Chat
from loomcore.language.cues import Network
from loomcore.language.encoder import Encoder
from loomcore.messages.progress import Progress, no_progress


def revise_script(
    script: Script,
    chat: Chat,
    encoder: Encoder,
    *,
    placing: Network | None = None,
    report: Progress = no_progress,
) -> tuple[Script, list[Change]]:
    """The revised script, and what has changed."""
    working = _with_fixed_orders(script)
    revised = ask_for_revision(working, chat, encoder, placing=placing, report=report)
    proposal = Proposal(working, revised, Serials(script).new_id)
    result = proposal.accept(proposal.changes).working.script
    earlier = advice_in(script.provenance).items()
    both = {name: f"{said}; then {result.provenance[name]}" for name, said in earlier}
    return replace(result, provenance={**result.provenance, **both}), proposal.changes


def _with_fixed_orders(script: Script) -> WorkingScript:
    """They are all that a file shows of reviewers' decisions."""
    witness = {e.id: (sure_steps(e) or e.descriptions)[0].key for e in script.events if e.keys}
    orders = tuple(
        Rank((witness[first],), (witness[second],), ordered=True)
        for first, second in script.fixed_orders
        if first in witness and second in witness
    )
    return WorkingScript(script).then(orders) if orders else WorkingScript(script)
