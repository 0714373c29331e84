"""What a call has to know of a model's server, and what it gets back."""

from dataclasses import dataclass
from typing import NamedTuple
from urllib.parse import urlsplit

from pydantic import SecretStr

from loomcore.runtime.addresses import LOOPBACK

PREFIX = "SCRIPTLOOM_LLM_"


@dataclass(frozen=True)
class Server:
    url: str
    model: str
    key: SecretStr
    timeout: int = 600
    max_tokens: int = 200_000
    """The most that one run may use, in and out."""
    reply_tokens: int = 16_000
    """The most that one reply may use, with the model's thinking."""

    @property
    def is_local(self) -> bool:
        return urlsplit(self.url).hostname in LOOPBACK

    def __str__(self) -> str:
        return f"{self.model} at {urlsplit(self.url).netloc}"


class Completion(NamedTuple):
    text: str
    tokens: int
    """In and out, as the server counts them, or else by our estimate."""
    fault: str = ""
    """Why it isn't whole."""
