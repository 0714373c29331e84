"""The OpenAI-compatible endpoint that the environment names, and where its key may go."""

import os
import re
from collections.abc import Callable, Sequence
from urllib.parse import urlsplit

from pydantic import SecretStr

from loomcore.chat.server import PREFIX as PREFIX
from loomcore.chat.server import Completion, Server
from loomcore.messages.refusal import Refusal
from loomcore.runtime.addresses import LOOPBACK

URL = re.compile(
    r"https?://(([\w-]{1,63}\.)*[\w-]{1,63}\.?|\[[0-9a-f:]+])(:\d+)?(/[^\s?#]*)?", re.ASCII
)
MAX_MODEL_LENGTH = 200


class Endpoint(Server):
    @classmethod
    def from_environment(cls) -> "Endpoint | None":
        """The key is no Django setting, so that nothing that shows the settings can show it."""
        if not (url := _variable("URL")):
            return None
        if not (model := _variable("MODEL")):
            raise Refusal(f"Set {PREFIX}MODEL to the model's name at {PREFIX}URL.")
        if not model.isprintable() or len(model) > MAX_MODEL_LENGTH:
            raise Refusal(f"{PREFIX}MODEL is no name of up to {MAX_MODEL_LENGTH} characters.")
        _check(url, key := _variable("KEY"))
        limits = {name: _whole(name) for name in ("timeout", "max_tokens", "reply_tokens")}
        # Providers' docs often show the whole address, and the client adds this part.
        url = url.rstrip("/").removesuffix("/chat/completions")
        return cls(url, model, SecretStr(key), **{n: x for n, x in limits.items() if x})

    @classmethod
    def required(cls) -> "Endpoint":
        if endpoint := cls.from_environment():
            return endpoint
        raise Refusal(
            f"No chat model is set up. Set {PREFIX}URL and {PREFIX}MODEL, and {PREFIX}KEY if it "
            "needs one, or carry the prompts to a chat window by hand.",
            option="--by-hand FOLDER",
        )

    def complete(
        self, turns: Sequence[str], most_tokens: int, confirm: Callable[[], object] = lambda: None
    ) -> Completion:
        """Send a conversation, which starts and ends with our turn.

        `confirm` runs before each attempt, and may stop it with a refusal.
        """
        from loomcore.chat import calls  # Its library takes a while to load.

        return calls.complete(self, turns, min(most_tokens, self.reply_tokens), confirm)


def _variable(name: str) -> str:
    return os.environ.get(PREFIX + name.upper(), "").strip()


def _whole(name: str) -> int | None:
    if (given := _variable(name)) and not re.fullmatch("[1-9][0-9]{0,8}", given):
        raise Refusal(f'{PREFIX}{name.upper()} is "{given}". Give a whole number above 0.')
    return int(given) if given else None


def _check(url: str, key: str) -> None:
    if not _is_address(url):
        raise Refusal(
            f"{PREFIX}URL must look like https://host/v1, with no password or query in it."
        )
    if not re.fullmatch("[!-~]*", key):
        raise Refusal(f"{PREFIX}KEY holds a space or an odd character. Copy it again.")
    if key and url.startswith("http:") and urlsplit(url).hostname not in LOOPBACK:
        raise Refusal(
            f"{PREFIX}URL must start with https://, or be on this computer, as the key is sent "
            "there."
        )


def _is_address(url: str) -> bool:
    try:
        return bool(URL.fullmatch(url)) and url.isprintable() and urlsplit(url).port != 0
    except ValueError:
        return False
