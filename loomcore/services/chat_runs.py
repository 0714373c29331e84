"""Running a task with a chat model: preparing its prompts, sending them, or taking replies.

A use's work runs from its start whenever there are new replies. It finds the earlier ones in the
store, so it must build the same prompts each time.
"""

from collections.abc import Callable
from datetime import timedelta
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.module_loading import import_string

from loomcore.jobs.kinds import Store
from loomcore.jobs.queue import cancel, submit
from loomcore.messages.progress import Progress
from loomcore.messages.refusal import Refusal
from loomcore.messages.wording import counted
from loomcore.models import ChatRun, Exchange, Job
from loomcore.models.chats import GONE, WAITING

if TYPE_CHECKING:
    from loomcore.chat.asking import Chat
    from loomcore.chat.endpoint import Endpoint

MAY_ASK = "loomcore.add_chatrun"
"""No role is granted this, so only owners have it."""
PREPARE, SEND = "prepare-prompts", "send-prompts"

ChatWork = Callable[[ChatRun, "Chat", Progress], Store]


class Use(NamedTuple):
    """One kind of task for a chat model."""

    work_path: str
    """The dotted path of its `ChatWork`."""
    result_url: Callable[[ChatRun], str]
    """The page that shows a run's result."""
    sends: str
    """Says in a sentence or two what the prompts hold."""


USES: dict[str, Use] = {}
"""Each app adds its own in `ready()`."""


def open_run(
    use: str, subject: object, title: str, *, topic: str = "", arguments: dict[str, Any]
) -> ChatRun:
    """The subject's unfinished run, or else a new one. `arguments` pin what it works on."""
    new = {"title": title, "topic": topic, "arguments": arguments}
    return ChatRun.objects.get_or_create(new, use=use, subject=str(subject), finished_at=None)[0]


def unfinished_run(use: str, subject: object) -> ChatRun | None:
    return ChatRun.objects.filter(use=use, subject=str(subject), finished_at=None).first()


def request_step(
    run: ChatRun,
    endpoint: "Endpoint | None" = None,
    *,
    asking: str = "",
    delay: timedelta = timedelta(0),
) -> Job:
    """Queue the run's work. With no endpoint it goes as far as the stored replies take it.

    `asking` names the model that the rest would be sent to, so that no other one's replies serve.
    """
    if endpoint:
        return submit(SEND, run.pk, run.title, {"to": str(endpoint)}, delay=delay)
    return submit(PREPARE, run.pk, run.title, {"asking": asking}, delay=delay)


def jobs_of(*run_ids: int) -> QuerySet[Job]:
    return Job.objects.filter(kind__in=[PREPARE, SEND], subject__in=list(map(str, run_ids)))


def step(job: Job, report: Progress) -> Store:
    from loomcore.chat.asking import Chat, RepliesNeeded
    from loomcore.services.exchanges import RunStore, reloaded

    if not (run := ChatRun.objects.filter(pk=int(job.subject)).first()):
        raise Refusal(GONE)
    if run.finished_at:
        return lambda: run.outcome
    endpoint = _agreed_endpoint(job) if job.kind == SEND else None
    store = RunStore(run, job.arguments.get("asking", ""))
    chat = Chat(store, endpoint, model=run.model)
    work: ChatWork = import_string(USES[run.use].work_path)
    try:
        store_result = work(run, chat, report)
    except RepliesNeeded as needed:
        ChatRun.objects.filter(pk=run.pk).update(tokens_left=needed.tokens)
        store.drop_unused()
        waiting = f"Prepared {counted(len(needed.slots), 'prompt')}"
        return lambda: waiting
    except Refusal:
        reloaded(run)  # After an erasure, no message that may quote the prompt is stored.
        raise
    return lambda: _finish(run, store_result)


def _agreed_endpoint(job: Job) -> "Endpoint":
    """A worker has its own environment, and may send only where the owner was told."""
    from loomcore.chat.endpoint import PREFIX, Endpoint

    endpoint = Endpoint.from_environment()
    if not endpoint or str(endpoint) != job.arguments["to"]:
        raise Refusal(
            f"Nothing was sent: the worker isn't set up for {job.arguments['to']}. Give it the "
            f"same {PREFIX} variables as the server, and restart it."
        )
    return endpoint


def _finish(run: ChatRun, store_result: Store) -> str:
    # The run is locked last, as erasure locks the scenario first too. A refusal takes all back.
    outcome = store_result()
    unfinished = ChatRun.objects.filter(pk=run.pk, finished_at=None)
    if not unfinished.update(finished_at=timezone.now(), outcome=outcome, tokens_left=0):
        raise Refusal(GONE)
    return outcome


@transaction.atomic
def drop_runs(which: Q) -> None:
    """Delete runs with their jobs and waiting prompts. Usable replies stay for the next run."""
    ids = list(ChatRun.objects.select_for_update().filter(which).values_list("id", flat=True))
    if ids:
        ChatRun.objects.filter(pk__in=ids).delete()
        Exchange.objects.filter(WAITING, runs=None).delete()
        # A job that is storing its result holds its own row and waits for its run's.
        for job in jobs_of(*ids).filter(state__in=Job.ACTIVE):
            transaction.on_commit(partial(cancel, job))
        # A failure's message may quote a server that quotes the prompt.
        jobs_of(*ids).filter(state=Job.State.FAILED).update(message=GONE)


def drop_unfinished_runs(topic: str) -> None:
    """Call it when answers are left out, so that no prompt which waits still quotes them."""
    transaction.on_commit(lambda: drop_runs(Q(topic=topic, finished_at=None)))


def forget_topic(topic: str) -> None:
    """Delete its runs, prompts and replies, and again on commit for a run that began meanwhile."""

    @transaction.atomic
    def forget() -> None:
        drop_runs(Q(topic=topic))
        Exchange.objects.filter(topic=topic).delete()

    forget()
    transaction.on_commit(forget)
