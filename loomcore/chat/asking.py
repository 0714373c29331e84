"""Getting the answers to prompts: from the store, from the endpoint, or else from a person."""

import sys
from collections.abc import Callable, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, Self, TypeVar

from loomcore.chat.endpoint import PREFIX, Endpoint
from loomcore.chat.folders import Folder
from loomcore.chat.prompts import MAX_NAME_LENGTH, Prompt, estimate_tokens, quoted
from loomcore.chat.stores import UNNAMED, Reply, Slot, Store
from loomcore.messages.progress import Progress, no_progress
from loomcore.messages.refusal import Refusal
from loomcore.messages.wording import counted

REPAIR = "That reply can't be used. {} Reply again, with the whole JSON object and nothing else."

Answer = TypeVar("Answer")


def tell(line: str) -> None:
    print(line, file=sys.stderr, flush=True)


class RepliesNeeded(Refusal):
    """Some prompts wait for a person to carry them to a chat model."""

    def __init__(self, slots: Sequence[Slot], tokens: int) -> None:
        each = "".join(f"\n  {slot.prompt_name} -> {slot.reply_name}" for slot in slots)
        super().__init__(
            f"Give each prompt to a chat model in a new chat, save its reply, and run this again. "
            f"About {tokens:,} tokens are left in all.{each}"
        )
        self.slots, self.tokens = slots, tokens


class UnusableReply(Refusal):
    """A reply is malformed, cut off or declines. Nothing was changed by it."""


class Chat:
    """One run's way to a chat model. With no endpoint, nothing is sent."""

    def __init__(
        self,
        store: Store,
        endpoint: Endpoint | None = None,
        *,
        model: str = "",
        announce: Callable[[str], None] | None = None,
    ) -> None:
        """`model` names who replies by hand. `announce` hears the size before anything is sent."""
        self._store, self._endpoint, self._announce = store, endpoint, announce
        self._wanted = endpoint.model if endpoint else model_name(model)
        self._models: set[str] = set()
        self.tokens_used = 0
        """What this run has sent to the endpoint and got from it."""

    @classmethod
    def in_folder(
        cls,
        folder: str | PathLike[str],
        *,
        by_hand: bool = False,
        model: str = "",
        announce: Callable[[str], None] = tell,
    ) -> Self:
        """Keep the prompts and replies as files. Unless `by_hand`, ask the endpoint."""
        endpoint = endpoint_unless(by_hand, model)
        return cls(Folder(Path(folder)), endpoint, model=model, announce=announce)

    @property
    def model(self) -> str:
        """Who gave the answers so far, for provenance."""
        *others, last = sorted(self._models) or [self._wanted or UNNAMED]
        return f"{', '.join(others)} and {last}" if others else last

    def ask(
        self, prompts: Sequence[Prompt[Answer]], *, later: int = 0, report: Progress = no_progress
    ) -> list[Answer]:
        """Each prompt's answer. `later` is the likely size of the run's further prompts."""
        slots = [self._store.slot(prompt, self._wanted) for prompt in prompts]
        answers = self._stored(prompts, slots)
        if missing := [number for number in range(len(prompts)) if number not in answers]:
            tokens = later + sum(prompts[number].tokens for number in missing)
            tokens += -tokens % 100
            if not self._endpoint:
                raise RepliesNeeded([slots[number] for number in missing], tokens)
            self._start(self._endpoint, len(missing), tokens)
            for done, number in enumerate(missing):
                report(done / len(missing), f"Asking {self._endpoint}: {prompts[number].title}")
                prompt, slot = prompts[number], slots[number]
                # A colleague may have replied meanwhile, or the same prompt may stand twice.
                found = self._stored([prompt], [slot])
                answers[number] = found[0] if found else self._sent(self._endpoint, prompt, slot)
        return [answers[number] for number in range(len(prompts))]

    def _stored(self, prompts: Sequence[Prompt[Answer]], slots: list[Slot]) -> dict[int, Answer]:
        answers, faults = {}, []
        for number, (prompt, slot) in enumerate(zip(prompts, slots, strict=True)):
            if reply := slot.reply():
                try:
                    answers[number] = prompt.answer_in(reply.text)
                except Refusal as fault:
                    slot.reject(reply, str(fault))
                    faults.append(f"{slot.reply_name} can't be used. {fault}")
                else:
                    self._keep(slot, reply, is_new=False)
        if faults:
            raise UnusableReply("\n".join(faults))
        return answers

    def _keep(self, slot: Slot, reply: Reply, *, is_new: bool) -> None:
        # The endpoint's model didn't write what was there already.
        named = reply.model or ("" if self._endpoint else self._wanted)
        if is_new or named != reply.model:
            slot.keep(Reply(reply.text, named))
        self._models.add(named or UNNAMED)

    def _start(self, endpoint: Endpoint, count: int, tokens: int) -> None:
        if self.tokens_used + tokens > endpoint.max_tokens:
            raise Refusal(_over_the_cap(endpoint, self.tokens_used + tokens))
        if self._announce:
            left = f"About {tokens:,} tokens are left in all"
            self._announce(f"Sending {counted(count, 'prompt')} to {endpoint}. {left}.")

    def _sent(self, endpoint: Endpoint, prompt: Prompt[Answer], slot: Slot) -> Answer:
        """A whole reply with a slip in it gets one chance to be mended."""
        turns = [prompt.text]
        while True:
            text, broken = self._complete(endpoint, turns, prompt, slot)
            try:
                if broken:
                    raise Refusal(broken)
                answer = prompt.answer_in(text)
            except Refusal as fault:
                slot.reject(Reply(text, endpoint.model), str(fault))
                if broken or not text.strip() or len(turns) > 1:
                    raise UnusableReply(
                        f"The reply of {endpoint} to {slot.prompt_name} can't be used. {fault}"
                    ) from None
                turns += [text, REPAIR.format(fault)]
            else:
                self._keep(slot, Reply(text, endpoint.model), is_new=True)
                return answer

    def _complete(
        self, endpoint: Endpoint, turns: list[str], prompt: Prompt[Any], slot: Slot
    ) -> tuple[str, str]:
        used = self.tokens_used + sum(map(estimate_tokens, turns))
        try:
            if used + prompt.reply_tokens > endpoint.max_tokens:
                raise Refusal(_over_the_cap(endpoint, used + prompt.reply_tokens))
            completion = endpoint.complete(turns, endpoint.max_tokens - used, slot.confirm)
        except Refusal as failure:
            raise Refusal(f"There is no usable reply to {slot.prompt_name}. {failure}") from None
        self.tokens_used += completion.tokens
        return completion.text, completion.fault


def endpoint_unless(by_hand: bool, model: str = "") -> Endpoint | None:
    if by_hand:
        return None
    if model:
        raise Refusal(f"Only replies by hand take a model's name. {PREFIX}MODEL names the other.")
    return Endpoint.required()


def model_name(given: str) -> str:
    if len(name := quoted(given)) > MAX_NAME_LENGTH:
        raise Refusal(f"The model's name is over the limit of {MAX_NAME_LENGTH} characters.")
    return name


def _over_the_cap(endpoint: Endpoint, tokens: int) -> str:
    return (
        f"This run needs about {tokens:,} tokens, and {PREFIX}MAX_TOKENS allows "
        f"{endpoint.max_tokens:,}. The replies so far are kept: raise it, and start again."
    )
