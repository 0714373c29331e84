"""An OpenAI-compatible endpoint: its settings, where the key may go, and how a call fails."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import urlsplit

from pydantic import BaseModel, Field, NonNegativeInt, SecretStr, ValidationError

from loomcore.chat.prompts import estimate_tokens, quoted
from loomcore.messages.refusal import Refusal
from loomcore.messages.validation import UNSTORABLE
from loomcore.runtime.addresses import LOOPBACK

if TYPE_CHECKING:
    import httpx2

PREFIX = "SCRIPTLOOM_LLM_"
RETRIES = 2
CONNECT_SECONDS = 10
LONGEST_REASON = 300
OWN_HEADERS = {"accept", "accept-encoding", "content-length", "content-type", "host", "user-agent"}


class Completion(NamedTuple):
    text: str
    tokens: int
    """In and out, as the server counts them, or else by our estimate."""
    fault: str = ""
    """Why it isn't whole."""


@dataclass(frozen=True)
class Endpoint:
    url: str
    model: str
    key: SecretStr
    timeout: int = 600
    max_tokens: int = 200_000
    """The most that one run may use, in and out."""
    reply_tokens: int = 16_000
    """The most that one reply may use, with the model's thinking."""

    @classmethod
    def from_environment(cls) -> "Endpoint | None":
        """The key is no Django setting, so that nothing that shows the settings can show it."""
        if not (url := _variable("URL")):
            return None
        if not (model := _variable("MODEL")):
            raise Refusal(f"Set {PREFIX}MODEL to the model's name at {PREFIX}URL.")
        _check(url, key := _variable("KEY"))
        limits = {name: _whole(name) for name in ("timeout", "max_tokens", "reply_tokens")}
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

    @property
    def is_local(self) -> bool:
        return urlsplit(self.url).hostname in LOOPBACK

    def __str__(self) -> str:
        return f"{self.model} at {urlsplit(self.url).netloc}"

    def complete(self, turns: Sequence[str], most_tokens: int) -> Completion:
        """Send a conversation, which starts and ends with our turn."""
        import httpx2
        import openai

        roles = ("user", "assistant")
        messages: Any = [{"role": roles[n % 2], "content": text} for n, text in enumerate(turns)]
        # No redirect is followed, so the text and the key reach one address only.
        http = httpx2.Client(trust_env=not self.is_local, event_hooks={"request": [self._sign]})
        timeout = httpx2.Timeout(self.timeout, connect=CONNECT_SECONDS)
        with openai.OpenAI(
            base_url=self.url, api_key="-", timeout=timeout, max_retries=RETRIES, http_client=http
        ) as client:
            # The library's errors can quote the request, so none is passed on.
            try:
                response = client.chat.completions.with_raw_response.create(
                    model=self.model,
                    messages=messages,
                    max_completion_tokens=min(most_tokens, self.reply_tokens),
                )
            except openai.APITimeoutError:
                raise Refusal(f"{self} didn't answer in time. See {PREFIX}TIMEOUT.") from None
            except openai.APIConnectionError:
                raise Refusal(f"{self} can't be reached. Check {PREFIX}URL.") from None
            except openai.APIStatusError as error:
                raise Refusal(self._explain(error.status_code, error.body)) from None
            return self._completion(response.content, turns)

    def _sign(self, request: "httpx2.Request") -> None:
        """The library adds headers from OPENAI_ variables, which are meant for OpenAI alone."""
        for name in set(request.headers) - OWN_HEADERS:
            del request.headers[name]
        if key := self.key.get_secret_value():
            request.headers["Authorization"] = f"Bearer {key}"

    def _completion(self, body: bytes, turns: Sequence[str]) -> Completion:
        try:
            response = _Response.model_validate_json(body)
        except ValidationError:
            raise Refusal(
                f"{self} didn't answer as a chat endpoint does. {PREFIX}URL often ends with /v1."
            ) from None
        message, ending = response.choices[0].message, response.choices[0].finish_reason
        text = self._without_key(UNSTORABLE.sub("", message.content or message.refusal or ""))
        tokens = response.usage and response.usage.total_tokens
        tokens = tokens or sum(map(estimate_tokens, [*turns, text]))
        if message.refusal or ending == "content_filter":
            return Completion(text, tokens, "The model declined.")
        if ending == "length":
            limits = f"the model's context, {PREFIX}REPLY_TOKENS or {PREFIX}MAX_TOKENS"
            return Completion(text, tokens, f"It was cut off by {limits}.")
        return Completion(text, tokens)

    def _explain(self, status: int, body: object) -> str:
        if status == 401:
            return f"{self} doesn't accept {PREFIX}KEY."
        said = body.get("message") if isinstance(body, dict) else None
        reason = quoted(self._without_key(said))[:LONGEST_REASON] if isinstance(said, str) else ""
        return f"{self} answered with the error {status}{reason and ': '}{reason.rstrip('.')}."

    def _without_key(self, text: str) -> str:
        # Local servers take a stand-in such as "none", which is a word of people's too.
        key = self.key.get_secret_value()
        return text.replace(key, "(the key)") if len(key) >= 12 else text


class _Message(BaseModel):
    content: str | None = None
    refusal: str | None = None


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None


class _Usage(BaseModel):
    total_tokens: NonNegativeInt | None = None


class _Response(BaseModel):
    """The library doesn't validate what a server sends."""

    choices: list[_Choice] = Field(min_length=1)
    usage: _Usage | None = None


def _variable(name: str) -> str:
    return os.environ.get(PREFIX + name.upper(), "").strip()


def _whole(name: str) -> int | None:
    if (given := _variable(name)) and not re.fullmatch("[1-9][0-9]{0,8}", given):
        raise Refusal(f'{PREFIX}{name.upper()} is "{given}". Give a whole number above 0.')
    return int(given) if given else None


def _check(url: str, key: str) -> None:
    if not re.fullmatch(r"https?://([\w.-]+|\[[0-9a-f:]+])(:\d{1,5})?(/[^\s?#]*)?", url):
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
