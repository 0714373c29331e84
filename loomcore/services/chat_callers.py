"""Taking a run with a chat model to its end, for a command or a notebook."""

from collections.abc import Callable
from datetime import timedelta
from pathlib import Path

from loomcore.chat.asking import RepliesNeeded, UnusableReply, endpoint_unless, tell
from loomcore.chat.endpoint import Endpoint
from loomcore.chat.folders import Folder
from loomcore.jobs.attempts import run_job
from loomcore.jobs.outcomes import outcome_of
from loomcore.messages.progress import Progress, no_progress
from loomcore.messages.refusal import Refusal
from loomcore.models import ChatRun, Exchange
from loomcore.models.chats import WAITING
from loomcore.services.chat_runs import ready_to_send, request_step, set_handed_out
from loomcore.services.exchanges import reloaded, take_replies
from loomcore.storage.copies import note_copy

AT_ONCE = timedelta(microseconds=1)
"""A delayed job isn't sent to the broker, so the process that asks for it can claim it."""


def complete(
    start: Callable[[], ChatRun],
    by_hand: Path | None = None,
    *,
    model: str = "",
    watch: Progress = no_progress,
) -> str:
    """Start or resume a run, work on it in this process, and return its outcome.

    With a folder `by_hand`, it raises `RepliesNeeded` while a prompt there lacks its reply.
    """
    endpoint = endpoint_unless(by_hand is not None, model)
    run = start()
    if endpoint and run.is_handed_out:
        run = ready_to_send(run)
    take_replies(run, {}, model)
    run = _step_here(run, None, watch, asking=endpoint.model if endpoint else "")
    if endpoint and not run.finished_at:
        tell(f"Sending to {endpoint}. About {run.tokens_left:,} tokens are left in all.")
        run = _step_here(run, endpoint, watch)
    while by_hand and not run.finished_at:
        run = _step_with_folder(run, by_hand, watch)
    return run.outcome


def _step_with_folder(run: ChatRun, path: Path, watch: Progress) -> ChatRun:
    note_copy("Prompts", path)
    set_handed_out(run, True)
    folder, waiting = Folder(path), run.exchanges.filter(WAITING)
    slots = {x.pk: folder.slot_of(x.prompt, run.model) for x in waiting}
    replies = {pk: reply for pk, slot in slots.items() if (reply := slot.reply())}
    if not sum(take_replies(run, {pk: x.text}, x.model) for pk, x in replies.items()):
        raise RepliesNeeded(list(slots.values()), run.tokens_left)
    try:
        run = _step_here(run, None, watch)
    except Refusal:
        faults = Exchange.objects.filter(pk__in=replies).exclude(fault="")
        if lines := [f"{slots[x.pk].reply_name} can't be used. {x.fault}" for x in faults]:
            raise UnusableReply("\n".join(lines)) from None
        raise
    # A folder's reply serves later runs too, but not those that ask another model.
    for pk, reply in replies.items():
        slots[pk].keep(reply._replace(model=reply.model or run.model))
    return run


def _step_here(
    run: ChatRun, endpoint: Endpoint | None, watch: Progress, *, asking: str = ""
) -> ChatRun:
    """Only this process is sure to have the caller's endpoint in its environment."""
    run_job((job := request_step(run, endpoint, asking=asking, delay=AT_ONCE)).pk, watch)
    outcome_of(job, watch)
    return reloaded(run)
