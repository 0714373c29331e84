"""A folder of prompts and replies: `NN.prompt.txt`, `NN.reply.txt` and `NN.model.txt`."""

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from loomcore.chat.prompts import MAX_REPLY_LENGTH, Prompt, quoted
from loomcore.chat.stores import Reply
from loomcore.files.sources import Source
from loomcore.files.text import decode
from loomcore.files.writing import write_file
from loomcore.messages.refusal import Place

NUMBERED = re.compile(r"(\d{1,9})\.(prompt|reply)\.txt")
MAX_BYTES = 4 * MAX_REPLY_LENGTH


@dataclass(frozen=True)
class FolderSlot:
    folder: Path
    number: str

    @property
    def prompt_name(self) -> str:
        return str(self._path("prompt"))

    @property
    def reply_name(self) -> str:
        return str(self._path("reply"))

    @property
    def model(self) -> str:
        return quoted(self.read("model"))

    def reply(self) -> Reply | None:
        """An empty file is one that has been made ready for its reply."""
        text = self.read("reply")
        return Reply(text, self.model) if text.strip() else None

    def confirm(self) -> None:
        """Nothing withdraws a prompt from a folder."""

    def keep(self, reply: Reply) -> None:
        if reply.model:
            self.write("model", f"{reply.model}\n")
        if reply.text != self.read("reply"):
            self.write("reply", reply.text)

    def reject(self, reply: Reply, fault: str) -> None:
        if reply.text != self.read("reply"):
            self.write("rejected", reply.text)

    def read(self, part: str) -> str:
        path = self._path(part)
        try:
            with path.open("rb") as file:
                data = file.read(MAX_BYTES + 1)
        except FileNotFoundError:
            return ""
        except OSError as error:
            raise Place(str(path)).refusal(f"It can't be read ({error.strerror}).") from error
        if len(data) > MAX_BYTES:
            raise Place(str(path)).refusal(f"It is over the limit of {MAX_BYTES:,} bytes.")
        return decode(Source(str(path), data))

    def write(self, part: str, text: str) -> None:
        write_file(self._path(part), text.encode(errors="replace"))

    def _path(self, part: str) -> Path:
        return self.folder / f"{self.number}.{part}.txt"


class Folder:
    """A prompt is known by its text, so a changed one gets a new number and no stale reply."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def slot(self, prompt: Prompt[Any], model: str) -> FolderSlot:
        return self.slot_of(prompt.text, model)

    def slot_of(self, text: str, model: str) -> FolderSlot:
        same = (slot for slot, lines in self._prompts.items() if lines == text.splitlines())
        # A person saves a reply before any run can name its model, so an unnamed one serves any.
        if found := next((x for x in same if not model or x.model in ("", model)), None):
            return found
        last = max((int(slot.number) for slot in self._prompts), default=0)
        (slot := FolderSlot(self.path, f"{last + 1:02}")).write("prompt", text)
        self._prompts[slot] = text.splitlines()
        return slot

    @cached_property
    def _prompts(self) -> dict[FolderSlot, list[str]]:
        """The lines of each prompt. A reply whose prompt is gone keeps its number."""
        found = (NUMBERED.fullmatch(path.name) for path in sorted(self.path.glob("*.txt")))
        slots = dict.fromkeys(FolderSlot(self.path, match[1]) for match in found if match)
        return {slot: slot.read("prompt").splitlines() for slot in slots}
