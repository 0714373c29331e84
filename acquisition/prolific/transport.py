"""Sending one call to Prolific: where the token may go, what is retried, and how a call fails."""

import json
import re
import time
from typing import Any

import httpx2
from pydantic import SecretStr

from acquisition.corpus.cleaning import one_line
from loomcore.messages.refusal import Refusal
from loomcore.runtime.addresses import LOOPBACK
from loomcore.runtime.certificates import tls_context

TIMEOUT_SECONDS = 20.0
PAUSES = (0.5, 2.0)
"""The seconds before each further try."""
LONGEST_PAUSE_SECONDS = 10
LONGEST_REASON = 500


class ProlificFailure(Refusal):
    def __init__(self, message: str, status: int = 0, wait_seconds: float = 0) -> None:
        super().__init__(message)
        self.status = status
        """The reply's HTTP status, or 0 if there was none."""
        self.wait_seconds = wait_seconds
        """How long Prolific asks to be left alone."""


class NotDone(ProlificFailure):
    """Prolific refused the call, or never got it. Nothing has changed there."""


class ResultUnknown(ProlificFailure):
    """The call may or may not have taken effect."""


class Caller:
    """Sends calls, and follows no redirect or link, so that the token reaches one address only."""

    def __init__(self, address: str, token: SecretStr) -> None:
        if not re.fullmatch(r"[!-~]+", token.get_secret_value()):
            raise Refusal(
                "SCRIPTLOOM_PROLIFIC_TOKEN holds a space or an odd character. Copy it again."
            )
        self._token = token
        url = _safe(address)
        is_remote = url.host not in LOOPBACK
        self._http = httpx2.Client(
            base_url=url,
            headers={"Authorization": f"Token {token.get_secret_value()}"},
            timeout=TIMEOUT_SECONDS,
            follow_redirects=False,
            # A proxy could read a plain call, and has no business with one to this computer.
            trust_env=is_remote,
            verify=tls_context(trust_env=is_remote),
        )

    def close(self) -> None:
        self._http.close()

    def once(self, method: str, path: str, **options: Any) -> bytes:
        """Make a call that would do its work again if it were repeated, and return the body."""
        # The library's errors can quote the request, so none is passed on.
        try:
            reply = self._http.request(method, path, **options)
        except (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.ProxyError):
            raise NotDone("Prolific can't be reached. Check the network.") from None
        except httpx2.TimeoutException:
            raise ResultUnknown("Prolific didn't answer in time.") from None
        except httpx2.HTTPError:
            raise ResultUnknown("The connection to Prolific broke off.") from None
        if not reply.is_success:
            raise self._failure(reply)
        return reply.content

    def with_retries(self, method: str, path: str, **options: Any) -> bytes:
        """Make a read or an idempotent call. A hang isn't retried, as it has used up the time."""
        for pause in PAUSES:
            try:
                return self.once(method, path, **options)
            except ProlificFailure as failure:
                may_pass = failure.status == 429 or failure.status >= 500
                if not may_pass or failure.wait_seconds > LONGEST_PAUSE_SECONDS:
                    raise
                time.sleep(max(pause, failure.wait_seconds))
        return self.once(method, path, **options)

    def _failure(self, reply: httpx2.Response) -> ProlificFailure:
        status, asked = reply.status_code, reply.headers.get("Retry-After", "")
        wait = int(asked) if re.fullmatch(r"[0-9]{1,5}", asked) else 0
        if status == 429:
            return NotDone("Prolific has had too many calls. Try again shortly.", status, wait)
        if status == 401:
            return NotDone("Prolific doesn't accept SCRIPTLOOM_PROLIFIC_TOKEN.", status)
        if reply.is_client_error and status != 408:
            reason = _reason(reply).replace(self._token.get_secret_value(), "(the token)")
            return NotDone(f"Prolific refused: {reason[:LONGEST_REASON].rstrip('.')}.", status)
        return ResultUnknown(f"Prolific answered with the error {status}.", status, wait)


def _safe(address: str) -> httpx2.URL:
    try:
        url = httpx2.URL(address)
    except httpx2.InvalidURL:
        url = httpx2.URL()
    if url.host and (url.scheme == "https" or (url.scheme == "http" and url.host in LOOPBACK)):
        return url
    raise Refusal(
        "SCRIPTLOOM_PROLIFIC_URL must start with https://, or be on this computer, as the token "
        "is sent there."
    )


def _reason(reply: httpx2.Response) -> str:
    try:
        body = json.loads(reply.content)
        # Some calls wrap their error, and some don't.
        error = body.get("error", body)
        return one_line(_in_words(error.get("detail") or error["title"]))
    except (ValueError, AttributeError, KeyError):
        return f"error {reply.status_code}"


def _in_words(detail: object) -> str:
    if isinstance(detail, dict):
        return " ".join(f"{field}: {_in_words(said)}" for field, said in detail.items())
    return " ".join(map(_in_words, detail)) if isinstance(detail, list) else str(detail)
