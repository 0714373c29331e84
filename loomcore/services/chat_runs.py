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
CUT_OFF = "It was cut off. Send again."

ChatWork = Callable[[ChatRun, "Chat", Progress], Store]


class Use(NamedTuple):
    """One kind of task for a chat model."""

    work_path: str
    """The dotted path of its `ChatWork`."""
    result_url: Callable[[ChatRun], str]
    """The page that shows a run's result."""
    sends: str
    """Says in a sentence or two what the prompts hold."""
    start_again: Callable[[ChatRun], ChatRun] | None = None
    """Resumes or opens a run on the same subject, as the use's own button does."""
    take_back: Callable[[ChatRun], object] | None = None
    """Removes a finished run's result, where that would keep the same from being asked again."""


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


def has_begun(run: ChatRun) -> bool:
    """Whether replacing it would waste a reply: a stored one, or one that may be on its way."""
    is_sending = jobs_of(run.pk).filter(kind=SEND, state__in=Job.ACTIVE).exists()
    return run.is_handed_out or is_sending or run.exchanges.exclude(WAITING).exists()


def set_handed_out(run: ChatRun, is_handed_out: bool) -> None:
    ChatRun.objects.filter(pk=run.pk).update(is_handed_out=is_handed_out)


def ready_to_send(run: ChatRun) -> ChatRun:
    """This run, or the one that replaces it since what it would ask is out of date."""
    if run.finished_at or not (start_again := USES[run.use].start_again):
        return run
    set_handed_out(run, False)
    return start_again(run)


@transaction.atomic
def ask_anew(run: ChatRun) -> ChatRun | None:
    """Forget the run's replies. Returns the run that asks again, if the use can open one."""
    use, again = USES[run.use], None if run.finished_at else run
    if run.finished_at and use.start_again:
        if use.take_back:
            use.take_back(run)
        again = use.start_again(run)
    run.exchanges.all().delete()
    if again:
        ChatRun.objects.filter(pk=again.pk).update(asks_anew=True, model="")
        again.refresh_from_db()
    return again


def end_sending() -> None:
    """Fail the jobs that would send. In a restored project, no owner has started them."""
    sending = Job.objects.filter(kind=SEND, state__in=Job.ACTIVE)
    sending.update(state=Job.State.FAILED, message=CUT_OFF, finished_at=timezone.now())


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
    finally:
        store.drop_abandoned()
    return lambda: _finish(run, store_result)


def _agreed_endpoint(job: Job) -> "Endpoint":
    """A worker has its own environment, and may send only where the owner was told."""
    from loomcore.chat.endpoint import PREFIX, Endpoint

    if job.attempt > 1:  # The prompt that was under way may have been paid for.
        raise Refusal(CUT_OFF)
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
        waiting = list(Exchange.objects.filter(WAITING, runs__in=ids).values_list("id", flat=True))
        ChatRun.objects.filter(pk__in=ids).delete()
        abandoned = Exchange.objects.filter(WAITING, pk__in=waiting, runs=None)
        if jobs_of(*ids).filter(kind=SEND, state=Job.State.RUNNING).exists():
            # A reply on its way is paid for. Its row stays, with no text, until the job ends.
            abandoned.update(prompt="", reply="", fault="")
        else:
            abandoned.delete()
        # A job that is storing its result holds its own row and waits for its run's.
        for job in jobs_of(*ids).filter(state__in=Job.ACTIVE):
            transaction.on_commit(partial(cancel, job))
        # A failure's message may quote a server that quotes the prompt.
        jobs_of(*ids).filter(state=Job.State.FAILED).update(message=GONE)


def drop_unfinished_runs(topic: str) -> None:
    """Call it when answers are left out, so that no prompt which waits still quotes them."""
    transaction.on_commit(lambda: drop_runs(Q(topic=topic, finished_at=None)))


def forget_topic(topic: str, use: str = "") -> None:
    """Delete its runs, prompts and replies, and again on commit for a run that began meanwhile."""
    which = Q(topic=topic, use=use) if use else Q(topic=topic)

    @transaction.atomic
    def forget() -> None:
        drop_runs(which)
        Exchange.objects.filter(which).delete()

    forget()
    transaction.on_commit(forget)
