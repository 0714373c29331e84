"""Sending a request to the project in this process, and taking back whatever it changed."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from io import BytesIO
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from django.contrib import messages
from django.db import connection, transaction
from django.test import Client
from django.urls import URLResolver, get_resolver, resolve
from lxml import html

from benchmarks.everything.study import person
from benchmarks.everything.timings import API, PAGE, Lap, Stopwatch, Timing, repeated, require_cases
from loomcore.messages.refusal import Refusal
from scriptloom.api import api
from scriptloom.services.access import issue_token

OWNER, PASSWORD = "owner", "a password to time"


@dataclass(frozen=True)
class Request:
    method: str
    address: str
    """Here and in a form, names in braces, such as {scenario}, stand for the project's ids."""
    status: int = 200
    form: dict[str, Any] | None = None
    json: object = None
    files: dict[str, tuple[str, bytes]] = field(default_factory=dict)
    after: Sequence["Request"] = ()
    """The requests that are sent first, untimed."""
    showing: bytes = b""
    """Text that the page must show, where a refusal has the same status."""
    confirming: bool = False
    """Whether it is sent twice: untimed to see a total, and then with that total's seal."""
    note: str = ""
    neural: bool = False

    @property
    def name(self) -> str:
        return f"{self.method} {self.address} {self.note}".strip()


class TimedResponse(NamedTuple):
    lap: Lap
    queries: int
    size: int


def get(address: str, status: int = 200, **more: Any) -> Request:
    return Request("GET", address, status, **more)


def submit(address: str, form: dict[str, Any] | None = None, **more: Any) -> Request:
    """Describe the sending of a form, which leads on to another page if it is taken."""
    return Request("POST", address, **{"status": 302, "form": form or {}} | more)


def post(address: str, json: object = None, **more: Any) -> Request:
    return Request("POST", address, json={} if json is None else json, **more)


class Visitor:
    """An owner, with a login and a token."""

    def __init__(self, ids: dict[str, object]) -> None:
        self._ids, self._owner = ids, person(OWNER)
        self._owner.set_password(PASSWORD)
        self._owner.save()
        self._headers = {"Authorization": f"Bearer {issue_token(self._owner, 'timing')}"}

    def time(self, request: Request) -> Timing:
        outcomes: list[TimedResponse] = []

        def run() -> Lap:
            outcomes.append(self.visit(request))
            return outcomes[-1].lap

        timing = repeated(API if request.address.startswith("/api/") else PAGE, request.name, run)
        return timing._replace(queries=outcomes[-1].queries, kilobytes=outcomes[-1].size / 1000)

    def visit(self, request: Request) -> TimedResponse:
        with transaction.atomic():
            outcome = self.visit_for_good(request, self._ids)
            transaction.set_rollback(True)
        return outcome

    def visit_for_good(self, request: Request, ids: dict[str, object]) -> TimedResponse:
        """Send a request and keep what it changes."""
        client, queries = Client(headers=self._headers, SERVER_NAME="localhost"), []

        def count(execute: Any, sql: str, *rest: Any) -> Any:
            queries.append(sql)
            return execute(sql, *rest)

        client.force_login(self._owner)
        for earlier in request.after:
            _send(client, earlier, ids)
        if request.confirming:
            quote = html.fromstring(_send(client, replace(request, status=200), ids))
            request = replace(request, form={"seal": quote.xpath("//*[@name='seal']/@value")})
        with connection.execute_wrapper(count), Stopwatch() as watch:
            size = len(_send(client, request, ids))
        return TimedResponse(watch.lap, sum("SAVEPOINT" not in sql for sql in queries), size)


def require_every_address(requests: Sequence[Request]) -> None:
    routes = [_route(urlsplit(one.address).path) for one in requests]
    calls = [f"{one.method} {route}" for one, route in zip(requests, routes, strict=True)]
    require_cases(_routes(get_resolver().url_patterns), routes, "pages.py")
    require_cases(_api_calls(), calls, "api.py")


def _send(client: Client, request: Request, ids: dict[str, object]) -> bytes:
    senders = {
        "GET": client.get,
        "POST": client.post,
        "PATCH": client.patch,
        "DELETE": client.delete,
    }
    address, send = request.address.format_map(ids), senders[request.method]
    if request.json is not None:
        response = send(address, request.json, content_type="application/json")
    else:
        named = {f"{{{name}}}": value for name, value in ids.items()}
        form = {key: named.get(str(value), value) for key, value in (request.form or {}).items()}
        response = send(address, form | {x: _upload(*file) for x, file in request.files.items()})
    body: bytes = response.getvalue()
    said = [str(x) for x in messages.get_messages(response.wsgi_request) if x.tags == "error"]
    if response.status_code != request.status or said or request.showing not in body:
        shown = said or re.findall(rb"errorlist.{200}", body, re.DOTALL) or body[:300]
        raise Refusal(f"{request.name} answered {response.status_code}: {shown!r}")
    return body


def _route(path: str) -> str:
    return resolve(re.sub(r"{\w+}", "1", path)).route


def _upload(name: str, content: bytes) -> BytesIO:
    file = BytesIO(content)
    file.name = name
    return file


def _routes(patterns: Sequence[Any], prefix: str = "") -> Iterator[str]:
    for pattern in patterns:
        route = prefix + str(pattern.pattern).removeprefix("^")
        if isinstance(pattern, URLResolver):
            yield from _routes(pattern.url_patterns, route)
        else:
            yield route


def _api_calls() -> Iterator[str]:
    for path, methods in api.get_openapi_schema()["paths"].items():
        yield from (f"{method.upper()} {_route(path)}" for method in methods)
