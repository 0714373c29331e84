import json
import logging
import sys
from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone

from scriptloom.admin import login
from scriptloom.models import LoginAttempt
from scriptloom.operations import limits
from scriptloom.operations.logs import JsonFormatter

pytestmark = pytest.mark.django_db


def log_in(client, password):
    client.cookies.pop("sessionid", None)
    return client.post("/admin/login/", {"username": "admin", "password": password})


def test_guessing_is_paused_but_a_known_browser_still_gets_in(admin_user):
    owner, stranger = Client(), Client()
    assert log_in(owner, "password").status_code == 302
    for _ in range(login.MAX_ATTEMPTS):
        assert "Too many" not in log_in(stranger, "guess").text
    assert "Too many attempts" in log_in(Client(), "password").text
    assert log_in(owner, "password").status_code == 302
    LoginAttempt.objects.update(since=timezone.now() - timedelta(minutes=11))
    assert log_in(Client(), "password").status_code == 302


@pytest.fixture
def one_minute(monkeypatch):
    monkeypatch.setattr(limits, "time", type("Clock", (), {"time": lambda: 30}))


def test_one_runaway_browser_does_not_lock_out_its_classroom(one_minute, monkeypatch):
    monkeypatch.setattr(limits, "REQUESTS_A_VISIT", 5)
    monkeypatch.setattr(limits, "REQUESTS_AN_ADDRESS", 20)
    classroom = Client(REMOTE_ADDR="192.0.2.1")
    runaway = [classroom.get(f"/c/x/{'a' * 24}/").status_code for _ in range(30)]
    assert runaway.count(429) == 25
    others = [classroom.get(f"/c/x/{number:024}/").status_code for number in range(20)]
    assert others.count(429) == 5
    assert classroom.get("/health", REMOTE_ADDR="192.0.2.2").status_code == 200


def test_one_address_cannot_take_places_without_end(one_minute, monkeypatch):
    monkeypatch.setattr(limits, "CONSENTS_AN_ADDRESS", 3)
    visitor = Client(REMOTE_ADDR="192.0.2.1")
    assert [visitor.post("/c/x/").status_code for _ in range(4)] == [404, 404, 404, 429]
    assert visitor.get("/c/x/").status_code == 404


def test_a_request_past_the_size_limit_is_refused_unread(client):
    assert client.post("/admin/login/", CONTENT_LENGTH=str(11 * 2**20)).status_code == 413


def test_a_contributor_past_a_limit_gets_a_page_of_the_campaign(client, one_minute, monkeypatch):
    monkeypatch.setattr(limits, "REQUESTS_A_VISIT", 0)
    busy = client.get(f"/c/x/{'a' * 24}/")
    assert (busy.status_code, busy["Retry-After"], 'id="busy"' in busy.text) == (429, "30", True)
    large = client.post("/c/x/", CONTENT_LENGTH=str(11 * 2**20))
    assert (large.status_code, 'id="too_large"' in large.text) == (413, True)


def test_health_tells_whether_a_worker_runs(client):
    assert client.get("/health").json() == {"database": True, "worker": False}


def test_a_log_line_holds_no_path_or_text():
    try:
        raise KeyError("what someone wrote")
    except KeyError:
        arguments = ("Internal Server Error", "/c/campaign/visit-key/")
        record = logging.LogRecord("django.request", 40, "", 1, "%s: %s", arguments, sys.exc_info())
    line = JsonFormatter().format(record)
    assert json.loads(line)["error"] == "KeyError"
    assert "wrote" not in line
    assert "visit-key" not in line


@pytest.mark.slow
@pytest.mark.once
def test_djangos_deployment_check_is_clean(project):
    project.env["SCRIPTLOOM_PUBLIC_URL"] = "https://scripts.example.org"
    assert "no issues (0 silenced)" in project.run("check", "--deploy", "--fail-level", "WARNING")


@pytest.mark.english
def test_the_doctor_names_each_remedy(project, redis):
    project.env["CELERY_BROKER_URL"] = redis.url
    redis.stop()
    result = project.attempt("doctor")
    problems = [line for line in result.stdout.splitlines() if "PROBLEM" in line]
    assert [line.split()[0] for line in problems] == ["Broker", "Workers"]
    assert "CELERY_BROKER_URL" in problems[0]
    assert result.returncode == 1


@pytest.mark.slow
@pytest.mark.parametrize("public", ["", "https://scripts.example.org"])
@pytest.mark.once
def test_serve_prints_an_admin_address_that_works(project, public):
    project.env["SCRIPTLOOM_PUBLIC_URL"] = public
    output = project.start("serve", "--port", 0, "--no-worker").stdout
    first, second = output.readline(), output.readline()
    assert first.startswith(f"Scriptloom is at {public or 'http://127.0.0.1:'}")
    assert ("listens on http://127.0.0.1:" in second) == bool(public)
