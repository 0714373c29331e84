"""Every address, as each role and as a stranger."""

import re

import pytest
from django.apps import apps
from django.test import Client
from django.urls import URLResolver, get_resolver

from acquisition.models import Scenario
from alignment.services.alignments import request_alignment
from scriptloom.services.access import issue_token
from scriptloom.services.releases import request_release
from tests.support.data import collect, person_with, run_jobs, store

PUBLIC = re.compile(r"/(c/.*|health|admin/login/|api/docs|api/openapi.json|api/)?")
OWNERS_ONLY = re.compile(
    r"/(admin|api)/(campaigns|erase|imports?|holds|auth/user|releases/held|chat|drafts/chat)\b.*"
    r"|.*/(approve|withdraw|revision/revise|revision/dismiss)/?"
)
WORDS = {
    "deed": "unfollow",
    "kind": "approval",
    "format": "json",
    "name": "steps",
    "task": "steps",
    "change": "pause",
    "action": "pause",
}


def addresses(patterns=None, prefix="/"):
    for pattern in get_resolver().url_patterns if patterns is None else patterns:
        route = prefix + str(pattern.pattern)
        if isinstance(pattern, URLResolver):
            yield from addresses(pattern.url_patterns, route)
        elif "(?P" not in route and "logout" not in route:
            yield re.sub(r"<(?:\w+:)?(\w+)>", lambda found: WORDS.get(found[1], "1"), route)


def calls():
    # The API comes first, since one of the admin's pages revokes the token.
    for address in sorted(set(addresses()), reverse=True):
        for method in ("get", "post", "patch") if address.startswith("/api/") else ("get", "post"):
            yield method, address


@pytest.fixture
def study():
    store()
    store('{"id": "a", "text": "I made tea."}', "a.jsonl", scenario="making tea")
    collect(["boil water", "drink it"])
    request_alignment(Scenario.objects.get())
    request_release("1.0")
    run_jobs()


def visit_all(role):
    client = Client()
    if role:
        user = person_with(role)
        client = Client(headers={"Authorization": f"Bearer {issue_token(user, role)}"})
        client.force_login(user)
    for method, address in calls():
        options = {"content_type": "application/json"} if address.startswith("/api/") else {}
        yield method, address, getattr(client, method)(address, {}, **options)


def is_turned_away(response):
    # Django sends an object's old address on to its change page, which is tried too.
    onward = re.search("/admin/login/|/change/$", response.headers.get("Location", ""))
    return response.status_code in (401, 403, 405) or bool(onward)


def contents():
    models = (m for m in apps.get_models() if m._meta.app_label not in ("sessions", "auth"))
    ignored = ("ApiToken", "LoginAttempt", "VectorBatch")
    return {m: list(m.objects.order_by("pk").values()) for m in models if m.__name__ not in ignored}


@pytest.mark.slow
@pytest.mark.django_db(transaction=True, reset_sequences=True)
@pytest.mark.parametrize("role", [None, "read-only", "reviewer", "owner"])
def test_each_role_gets_what_it_may_and_no_more(study, role):
    before, let_in = contents(), set()
    for method, address, response in visit_all(role):
        assert response.status_code < 500, (method, address)
        if not is_turned_away(response):
            let_in.add(address)
        if role != "owner" and not response.streaming:
            assert b"PROLIFIC1" not in response.content, address
    if role is None:
        assert not [address for address in let_in if not PUBLIC.fullmatch(address)]
    elif role != "owner":
        assert not [address for address in let_in if OWNERS_ONLY.fullmatch(address)]
        assert {"/admin/scripts/1/", "/api/scenarios/1/script"} <= let_in
    else:
        assert {x for _, x in calls() if OWNERS_ONLY.fullmatch(x) and "/api/" in x} <= let_in
    assert (contents() == before) == (role in (None, "read-only"))
