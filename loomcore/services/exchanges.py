"""The project's store of prompts and replies, and the replies that people bring by hand."""

from dataclasses import dataclass
from hashlib import sha256
from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet

from loomcore.chat.asking import model_name
from loomcore.chat.prompts import MAX_REPLY_LENGTH, Prompt
from loomcore.chat.stores import UNNAMED, Reply
from loomcore.messages.refusal import Refusal
from loomcore.models import ChatRun, Exchange
from loomcore.models.chats import GONE, WAITING


@dataclass(frozen=True)
class StoredSlot:
    """It only updates its row, so a reply that comes after an erasure is stored nowhere."""

    run: ChatRun
    exchange: Exchange

    @property
    def prompt_name(self) -> str:
        return str(self.exchange)

    @property
    def reply_name(self) -> str:
        return f"The reply to {self.exchange}"

    def reply(self) -> Reply | None:
        row = Exchange.objects.exclude(WAITING).filter(pk=self.exchange.pk).first()
        if not row:
            return None
        may_be_named = row.replied_in_id == self.run.pk
        return Reply(row.reply, row.model or ("" if may_be_named else UNNAMED))

    def confirm(self) -> None:
        reloaded(self.run)

    def keep(self, reply: Reply) -> None:
        self._update(reply.text, model=reply.model, fault="", prompt=self.exchange.prompt)

    def reject(self, reply: Reply, fault: str) -> None:
        self._update(reply.text, model="", fault=fault)

    def _update(self, text: str, **fields: str) -> None:
        unless_answered_otherwise = WAITING | Q(reply=text)
        rows = Exchange.objects.filter(unless_answered_otherwise, pk=self.exchange.pk)
        rows.update(reply=text, **fields)


class RunStore:
    """The store as one run uses it. It takes no prompt once the run has been dropped."""

    def __init__(self, run: ChatRun, asking: str = "") -> None:
        """`asking` names the model that would be sent to, whose own replies then serve."""
        self._run, self._asking = run, asking
        self._used: list[int] = []

    @transaction.atomic
    def slot(self, prompt: Prompt[Any], model: str) -> StoredSlot:
        reloaded(self._run, lock=True)
        digest = sha256(prompt.text.encode()).hexdigest()
        own = {"use": self._run.use, "topic": self._run.topic, "digest": digest}
        # A run keeps its replies, whichever way and model it goes on with.
        same = self._run.exchanges.filter(**own) or self._serving(model).filter(**own)
        row = max(same, key=lambda one: (one.is_answered, one.pk), default=None)
        row = row or Exchange.objects.create(title=prompt.title, prompt=prompt.text, **own)
        if not row.prompt:  # A dropped run may still get its reply.
            row.prompt = prompt.text
            Exchange.objects.filter(pk=row.pk).update(prompt=row.prompt)
        self._run.exchanges.add(row)
        self._used.append(row.pk)
        return StoredSlot(self._run, row)

    def _serving(self, model: str) -> QuerySet[Exchange]:
        if self._run.asks_anew:
            return Exchange.objects.none()
        wanted = self._asking or model
        return Exchange.objects.filter(WAITING | Q(model=wanted) if wanted else Q())

    def drop_abandoned(self) -> None:
        """Delete the prompts that got no usable reply, if the run was dropped meanwhile."""
        Exchange.objects.filter(WAITING, pk__in=self._used, runs=None).delete()

    def drop_unused(self) -> None:
        """A prompt that the work no longer builds must not be offered any more."""
        self._run.exchanges.filter(WAITING).exclude(pk__in=self._used).delete()


@transaction.atomic
def take_replies(run: ChatRun, replies: dict[int, str], model: str) -> int:
    """Store replies by their exchanges' ids, and count them. The run's next step checks them.

    A name that comes with replies which are too late is dropped with them.
    """
    run = reloaded(run, lock=True)
    run.model = model_name(model) or run.model
    taken = 0
    for exchange in run.exchanges.filter(WAITING, pk__in=replies):
        if len(text := replies[exchange.pk]) > MAX_REPLY_LENGTH or "\0" in text:
            raise Refusal(
                f"The reply to {exchange} is no text of up to {MAX_REPLY_LENGTH:,} characters."
            )
        if text.strip():
            StoredSlot(run, exchange).keep(Reply(text, run.model))
            Exchange.objects.filter(pk=exchange.pk).update(replied_in=run)
            run.is_handed_out, taken = True, taken + 1
    if taken or not replies:
        run.save(update_fields=["model", "is_handed_out"])
    return taken


def reloaded(run: ChatRun, *, lock: bool = False) -> ChatRun:
    runs = ChatRun.objects.select_for_update() if lock else ChatRun.objects.all()
    if now := runs.filter(pk=run.pk).first():
        return now
    raise Refusal(GONE)
