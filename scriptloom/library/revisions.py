"""Revising a script with a chat model, with no stored project."""

from alignment.revision.standalone import revise_script
from alignment.script.structure import Script
from loomcore.chat.asking import Chat
from loomcore.language.encoder import Encoder, load_encoder
from loomcore.messages.progress import Progress, no_progress


def revise(
    script: Script, chat: Chat, *, encoder: Encoder | None = None, progress: Progress = no_progress
) -> Script:
    """Let a chat model revise the script. By hand, it raises `RepliesNeeded` until it has all."""
    return revise_script(script, chat, encoder or load_encoder(), report=progress)[0]
