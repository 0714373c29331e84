"""The options of the commands that ask a chat model, and how they reach it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option

from loomcore.messages.progress import Progress
from loomcore.messages.refusal import Refusal
from scriptloom.cli.terminal import note, progress_bar

if TYPE_CHECKING:
    from loomcore.chat.asking import Chat
    from loomcore.models import ChatRun

REPLIES_NEEDED = 3

ByHand = Annotated[
    Path | None,
    Option(
        metavar="FOLDER",
        help="Send nothing: write the prompts there and exit with 3 until each has its reply.",
    ),
]
RepliedBy = Annotated[
    str, Option(metavar="NAME", help="The model that replies by hand, for the provenance.")
]


@contextmanager
def chatting(
    folder: Path, by_hand: Path | None, replied_by: str
) -> Iterator[tuple["Chat", Progress]]:
    """For a command with no project. `folder` keeps the endpoint's prompts and replies."""
    from loomcore.chat.asking import Chat

    with _exiting_for_replies(), progress_bar() as report:
        is_by_hand = by_hand is not None
        chat = Chat.in_folder(by_hand or folder, by_hand=is_by_hand, model=replied_by)
        yield chat, report
    if chat.tokens_used:
        note(f"Used {chat.tokens_used:,} tokens. The prompts and replies are in {folder}.")


def complete_run(start: Callable[[], "ChatRun"], by_hand: Path | None, replied_by: str) -> str:
    """For a command on the stored project. Returns the run's outcome."""
    from loomcore.services.chat_callers import complete

    with _exiting_for_replies(), progress_bar() as report:
        return complete(start, by_hand, model=replied_by, watch=report)


@contextmanager
def _exiting_for_replies() -> Iterator[None]:
    from loomcore.chat.asking import RepliesNeeded

    try:
        yield
    except RepliesNeeded as needed:
        note(str(needed))
        raise Exit(REPLIES_NEEDED) from None
    except Refusal as refusal:
        if refusal.option.startswith("--by-hand"):
            raise Refusal(f"{refusal}\nUse {refusal.option}") from refusal
        raise
