"""Quick refusals of requests that are too large or too many.

The counts live in each web process's memory for a minute, so no address is ever stored.
"""

import re
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from ipaddress import ip_address

from django.conf import settings
from django.http import HttpRequest, HttpResponse, HttpResponseBase

from acquisition.crowd.pages import turned_away
from loomcore.files.sources import MAX_UNPACKED_MB

# A lecture hall behind one address, all typing with drafts being saved, stays below this.
REQUESTS_AN_ADDRESS = 12_000
CONSENTS_AN_ADDRESS = 600
REQUESTS_A_VISIT = 300
MAX_BODY_MB = 10
UPLOAD_PATHS = ("/admin/import/", "/api/imports")
CAMPAIGN_PATH = re.compile(r"/c/([-\w]+)/")
ENTRANCE_PATH = re.compile(r"/c/[^/]+/")
VISIT_PATH = re.compile(r"/c/[^/]+/[0-9a-f]{24}/")


class LimitsMiddleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self._get_response = get_response
        self._minute, self._counts = 0, Counter[str]()
        self._lock = threading.Lock()

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        limit = MAX_UNPACKED_MB if request.path in UPLOAD_PATHS else MAX_BODY_MB
        length = request.headers.get("Content-Length", "")[:20]
        if length.isdecimal() and int(length) > limit * 2**20:
            return _refusal(request, 413, f"The request is over the limit of {limit} MB.")
        if any(self._count(key) > allowed for key, allowed in _allowances(request)):
            wait = 60 - int(time.time()) % 60
            message = f"Too many requests. Wait {wait} seconds, then reload this page."
            response = _refusal(request, 429, message)
            response["Retry-After"] = str(wait)
            return response
        return self._get_response(request)

    def _count(self, key: str) -> int:
        with self._lock:
            if (minute := int(time.time()) // 60) != self._minute:
                self._minute, self._counts = minute, Counter()
            self._counts[key] += 1
            return self._counts[key]


def _allowances(request: HttpRequest) -> Iterator[tuple[str, int]]:
    # The visit comes first, so that one runaway browser doesn't use up its classroom's share.
    if visit := VISIT_PATH.match(request.path):
        yield visit[0], REQUESTS_A_VISIT
    if address := _remote_address(request):
        if request.method == "POST" and ENTRANCE_PATH.fullmatch(request.path):
            yield f"consent {address}", CONSENTS_AN_ADDRESS  # Each one holds a place.
        yield address, REQUESTS_AN_ADDRESS


def _remote_address(request: HttpRequest) -> str | None:
    """Return the visitor's address, or None for this machine. Only our own proxy is trusted."""
    forwarded = request.headers.get("X-Forwarded-For") if settings.SECURE_PROXY_SSL_HEADER else None
    address = (forwarded or request.META.get("REMOTE_ADDR", "")).rpartition(",")[2].strip()
    try:
        return None if ip_address(address).is_loopback else address
    except ValueError:
        return "unknown"


def _refusal(request: HttpRequest, status: int, message: str) -> HttpResponse:
    """Refuse a request. A contributor gets a page in the campaign's own wording."""
    if campaign := CAMPAIGN_PATH.match(request.path):
        return turned_away(campaign[1], "busy" if status == 429 else "too_large", status)
    return HttpResponse(message, "text/plain; charset=utf-8", status)
