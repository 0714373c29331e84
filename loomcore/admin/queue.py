"""The server's side of the review pages' request queue, `static/loomcore/review/queue.js`."""

from collections.abc import Callable
from typing import Any, TypeVar

from django.http import HttpRequest

from loomcore.admin.pages import whole_number
from loomcore.messages.validation import MAX_NAME_LENGTH, parse_request
from loomcore.services.receipts import store_once

Result = TypeVar("Result")


def once(request: HttpRequest, store: Callable[[], Result]) -> Result | None:
    """Call `store` in a transaction, or return None if the page has sent this edit before."""
    key = request.headers.get("Idempotency-Key")
    return store_once(key, store) if key else store()


def seen_by(request: HttpRequest) -> int:
    """Return the number of the last log line that the page showed."""
    return whole_number(request.GET.get("seen"), "seen")


def read_edit(text: str | bytes) -> Any:
    """Parse an edit. It holds only ids and labels, so a refusal that quotes one stays short."""
    return parse_request(text, longest_text=MAX_NAME_LENGTH)
