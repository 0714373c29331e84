"""What a store of prompts and replies offers. There is one for folders and one for projects."""

from typing import Any, NamedTuple, Protocol

from loomcore.chat.prompts import Prompt

UNNAMED = "an unnamed chat model"


class Reply(NamedTuple):
    text: str
    model: str = ""
    """Empty for a reply by hand whose model nobody has named."""


class Slot(Protocol):
    """One prompt's place in a store."""

    @property
    def prompt_name(self) -> str: ...
    @property
    def reply_name(self) -> str: ...

    def reply(self) -> Reply | None: ...

    def confirm(self) -> None:
        """Refuse if the prompt must not be sent any more."""

    def keep(self, reply: Reply) -> None: ...

    def reject(self, reply: Reply, fault: str) -> None:
        """Keep a reply that can't be used where people can read it."""


class Store(Protocol):
    def slot(self, prompt: Prompt[Any], model: str) -> Slot:
        """The prompt's place, which is made if there is none whose reply serves the model."""
