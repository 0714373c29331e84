"""Building the contributor pages. They use no session, cookie check or admin asset."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache, wraps
from typing import Any

from django.conf import settings
from django.core.exceptions import TooManyFieldsSent
from django.core.signals import got_request_exception
from django.db import Error as DatabaseError
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods

from acquisition.campaigns.tasks import Task
from acquisition.contributors.entries import Entered, written_text
from acquisition.contributors.phrases import PHRASES, WORDS
from acquisition.contributors.platforms import PLAIN, PLATFORMS
from acquisition.corpus.cleaning import printable
from acquisition.models import Assignment, Campaign, Wording
from acquisition.services.campaigns.wordings import present_wording

MAX_REQUEST_BYTES = 400_000
HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'; "
    "frame-ancestors 'none'",
    # The back button asks again, and a shared computer keeps nothing.
    "Cache-Control": "no-store",
    # The address holds the visit's secret.
    "Referrer-Policy": "same-origin",
    "X-Robots-Tag": "noindex",
}

View = Callable[..., HttpResponse]

logger = logging.getLogger(__name__)

# These pages take milliseconds. Taking turns in a process is quicker than sharing its interpreter,
# since a thread that holds the database's lock then never waits for the others.
_turn = threading.Lock()


def crowd_page(view: View) -> View:
    """Make a view a contributor page, with a size limit and translated error pages.

    No cookie grants anything here, so there is no request to forge, and no CSRF token.
    """

    @csrf_exempt
    @require_http_methods(["GET", "HEAD", "POST"])
    @wraps(view)
    def checked(request: HttpRequest, token: str, **parts: Any) -> HttpResponse:
        if not _read_form(request):
            return notice(_wording_of(token), "too_large", 413)
        try:
            with _turn:
                return view(request, token, **parts)
        except Exception:  # Django's own page would be in English, and would lose their text.
            logger.exception("A contributor page failed.")
            got_request_exception.send(None, request=request)
            return setback(request, _wording_of(token), "fault", 500)

    return checked


@contextmanager
def out_of_turn() -> Iterator[None]:
    """Let other contributors' pages run while this one waits for another server."""
    _turn.release()
    try:
        yield
    finally:
        _turn.acquire()


def _read_form(request: HttpRequest) -> bool:
    """Read the form before taking the turn, as it may be slow. Return False if it is too large."""
    length = request.headers.get("Content-Length", "")
    if length.isdecimal() and int(length) > MAX_REQUEST_BYTES:
        return False
    try:
        request.POST  # noqa: B018
    except TooManyFieldsSent:
        return False
    return True


def _wording_of(token: str) -> Wording:
    """The campaign's wording, or English if there is no such campaign or no database to ask."""
    with suppress(DatabaseError):
        if campaign := Campaign.objects.only("token", "wording").filter(token=token).first():
            return present_wording(campaign)
    return Wording(language="en", texts=PHRASES)


def turned_away(token: str, kind: str, status: int) -> HttpResponse:
    """The notice for a request past the limits. A flood of them asks the database once a minute."""
    return notice(_recent_wording(token, int(time.time()) // 60), kind, status)


@lru_cache(maxsize=100)
def _recent_wording(token: str, minute: int) -> Wording:
    return _wording_of(token)


def entered_in(request: HttpRequest, task: Task) -> Entered:
    names = (*task.fields, "check", "pasted", "presses")
    return {name: list(map(printable, request.POST.getlist(name))) for name in names}


def page(template: str, wording: Wording, status: int = 200, /, **context: Any) -> HttpResponse:
    is_rtl = wording.language.split("-")[0] in settings.LANGUAGES_BIDI
    shared = {"t": wording.texts, "wording": wording, "direction": "rtl" if is_rtl else "ltr"}
    html = render_to_string(template, shared | context)
    return HttpResponse(html, status=status, headers=HEADERS)


def notice(wording: Wording, kind: str, status: int = 200, **context: Any) -> HttpResponse:
    title, text = wording.texts[f"{kind}_title"], wording.texts[kind]
    return page("crowd/notice.html", wording, status, kind=kind, title=title, text=text, **context)


def consent_page(wording: Wording, platform: str, **context: Any) -> HttpResponse:
    is_paid = platform != PLAIN  # Without an id, no reward can be promised.
    title = wording.texts["study"]
    return page("crowd/consent.html", wording, title=title, is_paid=is_paid, **context)


def setback(
    request: HttpRequest, wording: Wording, kind: str, status: int, entered: Entered | None = None
) -> HttpResponse:
    """A notice that gives the person's text back. An autosave gets only its words, to show."""
    if is_autosave(request):
        words = f"{wording.texts.get(f'{kind}_title', '')}\n{wording.texts[kind]}".strip()
        return HttpResponse(words, "text/plain; charset=utf-8", status, headers=HEADERS)
    written = written_text(dict(request.POST.lists()) if entered is None else entered)
    return notice(wording, kind, status, written=printable(written))


def is_autosave(request: HttpRequest) -> bool:
    return request.headers.get("Accept") == "text/plain"


def not_found(request: HttpRequest, token: str) -> HttpResponse:
    return setback(request, _wording_of(token), "bad_link", 404)


def hand_off(campaign: Campaign, wording: Wording, platform: str, code: str) -> dict[str, str]:
    """The code and the way back to the platform, for a notice."""
    known = PLATFORMS[platform]
    if known.return_url:
        url = known.return_url + code
    else:
        url = campaign.return_url if code == campaign.completion_code else ""
    label = wording.say("return" if known.parameters else "return_plain", platform=known.title)
    return {"code": code, "return_url": url, "return_label": label}


def task_page(
    task: Task, assignment: Assignment, entered: Entered, **context: Any
) -> HttpResponse | None:
    """The page of one task, or None if its item can't be shown any more."""
    wording, total = assignment.visit.wording, assignment.visit.task_count
    if (shown := task.show(assignment.item, wording, entered)) is None:
        return None
    if assignment.attention_word and not assignment.answered_at:
        context["check"] = wording.say("check", word=wording.texts[assignment.attention_word])
        context["words"] = [(word, wording.texts[word]) for word in WORDS]
    return page(
        task.template,
        wording,
        title=assignment.question,
        number=assignment.number,
        total=total,
        progress=wording.say("progress", number=assignment.number, total=total),
        entered=entered,
        **shown,
        **context,
    )
