"""One call of an endpoint: what is sent, what is tried again, and how a failure is told."""

from collections.abc import Callable, Sequence
from typing import Any

import httpx2
import openai
from pydantic import BaseModel, Field, NonNegativeInt, ValidationError

from loomcore.chat.prompts import estimate_tokens, quoted
from loomcore.chat.server import PREFIX, Completion, Server
from loomcore.messages.refusal import Refusal
from loomcore.messages.validation import UNSTORABLE
from loomcore.runtime.certificates import tls_context

RETRIES = 2
CONNECT_SECONDS = 10
LONGEST_REASON = 300
SHORTEST_REAL_KEY = 12
OWN_HEADERS = {"accept", "accept-encoding", "content-length", "content-type", "host", "user-agent"}


def complete(
    server: Server, turns: Sequence[str], most_tokens: int, confirm: Callable[[], object]
) -> Completion:
    roles = ("user", "assistant")
    messages = [{"role": roles[number % 2], "content": text} for number, text in enumerate(turns)]
    request = {"model": server.model, "messages": messages}
    with openai.OpenAI(
        base_url=server.url,
        api_key="-",
        timeout=httpx2.Timeout(server.timeout, connect=CONNECT_SECONDS),
        max_retries=RETRIES,
        http_client=_Connection(server, confirm),
    ) as client:
        # The library's errors can quote the request, so none is passed on.
        try:
            body = _post(client, request, most_tokens)
        except _GiveUp as reason:
            raise Refusal(str(reason)) from None
        except openai.APIConnectionError:
            raise Refusal(f"{server} can't be reached. Check {PREFIX}URL.") from None
        except openai.APIStatusError as error:
            raise Refusal(_explain(server, error.status_code, error.body)) from None
    return _completion(server, body, turns)


class _GiveUp(openai.OpenAIError):
    """The library tries again after any error but its own."""


class _Connection(httpx2.Client):
    """It follows no redirect, so the text and the key reach one address only."""

    def __init__(self, server: Server, confirm: Callable[[], object]) -> None:
        is_remote = not server.is_local
        super().__init__(trust_env=is_remote, verify=tls_context(trust_env=is_remote))
        self._server, self._confirm = server, confirm

    def send(self, request: httpx2.Request, **options: Any) -> httpx2.Response:
        # The library adds headers from OPENAI_ variables, which are meant for OpenAI alone.
        for name in set(request.headers) - OWN_HEADERS:
            del request.headers[name]
        if key := self._server.key.get_secret_value():
            request.headers["Authorization"] = f"Bearer {key}"
        try:
            self._confirm()
            return super().send(request, **options)
        except Refusal as refusal:
            raise _GiveUp(str(refusal)) from None
        except httpx2.ReadTimeout:
            # The server may still be writing, and would charge for each further attempt.
            raise _GiveUp(f"{self._server} didn't answer in time. See {PREFIX}TIMEOUT.") from None


def _post(client: openai.OpenAI, request: dict[str, Any], most_tokens: int) -> bytes:
    """Many servers ignore or refuse `max_completion_tokens`. Those that insist on it say so."""

    def post(limit: str) -> bytes:
        body = request | {limit: most_tokens}
        return client.post("/chat/completions", body=body, cast_to=httpx2.Response).content

    try:
        return post("max_tokens")
    except openai.BadRequestError as error:
        if "max_completion_tokens" not in _said(error.body):
            raise
    return post("max_completion_tokens")


class _Part(BaseModel):
    text: str = ""
    """A part that holds the model's thinking has none."""


class _Message(BaseModel):
    content: str | list[_Part] | None = None
    refusal: str | None = None

    @property
    def text(self) -> str:
        if isinstance(self.content, list):
            return "".join(part.text for part in self.content)
        return self.content or self.refusal or ""


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None


class _Usage(BaseModel):
    total_tokens: NonNegativeInt | None = None


class _Response(BaseModel):
    """The library doesn't validate what a server sends."""

    choices: list[_Choice] = Field(min_length=1)
    usage: _Usage | None = None


def _completion(server: Server, body: bytes, turns: Sequence[str]) -> Completion:
    try:
        response = _Response.model_validate_json(body)
    except ValidationError:
        raise Refusal(
            f"{server} didn't answer as a chat endpoint does. {PREFIX}URL often ends with /v1."
        ) from None
    message, ending = response.choices[0].message, response.choices[0].finish_reason
    text = UNSTORABLE.sub("", message.text)
    # Local servers take a stand-in such as "none", which is a word of people's too.
    if len(server.key) >= SHORTEST_REAL_KEY:
        text = _without_key(server, text)
    tokens = response.usage and response.usage.total_tokens
    tokens = tokens or sum(map(estimate_tokens, [*turns, text]))
    if message.refusal or ending == "content_filter":
        return Completion(text, tokens, "The model declined.")
    if ending == "length":
        limits = f"the model's context, {PREFIX}REPLY_TOKENS or {PREFIX}MAX_TOKENS"
        return Completion(text, tokens, f"It was cut off by {limits}.")
    return Completion(text, tokens)


def _explain(server: Server, status: int, body: object) -> str:
    if status == 401:
        return f"{server} doesn't accept {PREFIX}KEY."
    if status < 400:
        return f"{server} points to another address. If you trust it, put it in {PREFIX}URL."
    reason = quoted(_without_key(server, _said(body)))[:LONGEST_REASON].rstrip(".")
    told = f"{server} answered with the error {status}{reason and ': '}{reason}."
    if status == 404:
        return f"{told} Check {PREFIX}MODEL, and {PREFIX}URL, which often ends with /v1."
    if status == 400 and "tokens" in reason:
        return f"{told} Give the model a longer context, or lower {PREFIX}REPLY_TOKENS."
    return told


def _said(body: object) -> str:
    """The sentence in an error's JSON. Servers nest it in different ways."""
    if isinstance(body, list):
        return _said(body[0]) if body else ""
    if isinstance(body, dict):
        return _said(body.get("message") or body.get("detail") or body.get("error"))
    return body if isinstance(body, str) and not body.lstrip().startswith("<") else ""


def _without_key(server: Server, text: str) -> str:
    key = server.key.get_secret_value()
    return text.replace(key, "(the key)") if key else text
