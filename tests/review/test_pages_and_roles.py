import json
import re
from dataclasses import replace

import pytest
from django.contrib import admin
from django.contrib.auth.models import User
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from alignment.admin import picture
from alignment.formats import drawing
from alignment.formats.script_reading import read_script
from alignment.script import thinning
from alignment.script.structure import Description
from alignment.services.passes import finish_pass, start_pass
from alignment.services.reviews import load_review
from alignment.services.versions import current_script, store_version
from loomcore.models import Job
from loomcore.services import roles
from loomcore.services.roles import Role, role_of
from tests.review.small import HOSTILE, keys
from tests.support.data import store

PAGES = ["", "?view=table", "coverage/", "history/", "changes/?from=1", "reviewers/", "controls/"]
FOR_REVIEWERS = [
    "edit/",
    "undo/",
    "redo/",
    "align/",
    "restore/1/",
    "start/template/",
    "start/gold/",
]
FOR_REVIEWERS += ["reviewers/start/", "reviewers/finish/", "reviewers/settle/"]
FOR_OWNERS = ["approve/", "withdraw/"]
RENAME = {"kind": "rename", "event": "e1", "label": "fill"}


@pytest.fixture
def url(tea):
    return reverse("script", args=[tea.pk])


@pytest.mark.parametrize(
    ("role", "allowed"),
    [
        (Role.READ_ONLY, []),
        (Role.REVIEWER, FOR_REVIEWERS),
        (Role.OWNER, FOR_REVIEWERS + FOR_OWNERS),
    ],
)
def test_each_role_sees_the_pages_and_does_what_it_may(client, url, person, role, allowed):
    assert {client.get(url + page).status_code for page in [*PAGES, "state/"]} == {302}
    client.force_login(person("someone", role))
    assert {client.get(url + page).status_code for page in [*PAGES, "state/"]} == {200}
    actions = FOR_REVIEWERS + FOR_OWNERS
    assert [one for one in actions if client.post(url + one).status_code != 403] == allowed


def test_reviewers_see_nothing_of_people_campaigns_or_pay(client, reviewer):
    admin.autodiscover()
    client.force_login(reviewer)
    lists = {
        model._meta.model_name: reverse(
            f"admin:{model._meta.label_lower.replace('.', '_')}_changelist"
        )
        for model in admin.site._registry
    }
    visible = {name for name, url in lists.items() if client.get(url).status_code == 200}
    assert visible >= {"scenario", "sequence", "job"}
    assert not visible & {"user", "campaign", "contributor", "assignment", "payment"}


def test_one_field_sets_a_role_and_the_last_owner_stays(admin_client, admin_user):
    password = {"password1": "a long phrase", "password2": "a long phrase"}
    admin_client.post("/admin/auth/user/add/", {"username": "new", "role": "reviewer"} | password)
    new = User.objects.get(username="new")
    assert new.has_perm("alignment.add_decision")

    def change(user, role):
        fields = {"username": user.username, "role": role, "is_active": "on"}
        return admin_client.post(f"/admin/auth/user/{user.pk}/change/", fields)

    change(new, "read-only")
    assert role_of(User.objects.get(username="new")) == Role.READ_ONLY
    assert "only owner" in change(admin_user, "reviewer").text
    assert "Read-only" in admin_client.get("/admin/auth/user/").text


def test_a_new_grant_reaches_a_role_at_the_next_login(client, reviewer, monkeypatch):
    monkeypatch.setattr(roles, "_granted", {role: set(own) for role, own in roles._granted.items()})
    roles.grant(Role.READ_ONLY, "auth.view_group")
    client.force_login(reviewer)
    assert User.objects.get(pk=reviewer.pk).has_perm("auth.view_group")


def test_requests_answer_with_the_script_or_the_cause(admin_client, url, edit):
    def send(body, query="?seen=1"):
        return admin_client.post(f"{url}edit/{query}", body, "application/json")

    assert "not valid JSON" in send("{").json()["refusal"]
    assert send(RENAME, "").status_code == 400
    assert send(RENAME, "?seen=1&pass=7").status_code == 404
    assert send(RENAME).json()["events"][0]["label"] == "fill"
    assert admin_client.get(f"{url}state/?seen=2").json() == {}
    edit("leave_out", events=["e1"])
    assert send(RENAME, "?seen=2").status_code == 409


def test_realigning_takes_settings_and_refuses_bad_ones(admin_client, url):
    for bad, cause in [({"method": "magic"}, "Choose from"), ({"granularity": "nan"}, "from 0.1")]:
        assert cause in admin_client.post(f"{url}align/", bad, follow=True, HTTP_REFERER=url).text
    admin_client.post(f"{url}align/", {"method": "cluster", "granularity": "1.5"})
    assert Job.objects.get().arguments == {"method": "cluster", "granularity": 1.5}


def test_downloads_hold_the_edits(admin_client, url, edit):
    edit("rename", event="e1", label="top up")
    assert (
        json.loads(admin_client.get(f"{url}script.json").content)["events"][0]["label"] == "top up"
    )
    assert b"top up" in admin_client.get(f"{url}script.svg").content
    assert admin_client.get(f"{url}script.exe").status_code == 404


def test_a_scenario_with_no_script_says_what_to_do(admin_client, tea, url):
    tea.versions.all().delete()
    assert ">Align<" in admin_client.get(f"{url}history/", follow=True).text
    tea.sequences.exclude(key="1").delete()
    assert "at least 2 sequences, and this scenario has 1" in admin_client.get(url).text


def test_text_stays_text_on_the_pages_that_the_server_draws(
    admin_client, tea, url, edit, reviewer, colleague
):
    for user in (reviewer, colleague):
        branch = start_pass(tea, user)
        edit(
            "move",
            steps=keys(HOSTILE),
            event=f"e{1 + (user == reviewer)}",
            branch=branch,
            user=user,
        )
        finish_pass(tea, user)
    edit("move", steps=keys(HOSTILE))
    for page in ("history/", "changes/?from=1", "reviewers/", "script.svg"):
        text = admin_client.get(url + page).text
        assert "&lt;script&gt;" in text and '<script>"' not in text, page


def test_queries_grow_with_neither_sequences_nor_decisions(admin_client, tea, url, edit):
    def count_queries():
        with CaptureQueriesContext(connection) as queries:
            for page in PAGES:
                assert admin_client.get(url + page).status_code == 200
            assert admin_client.post(f"{url}edit/?seen=999", RENAME, "application/json").json()[
                "state"
            ]
        return len(queries)

    count_queries()  # From now on there is an edit to undo.
    few = count_queries()
    rows = (f"P{number},1,step {number}" for number in range(50))
    store("\n".join(["sequence,position,text", *rows]), scenario=tea.name)
    script = current_script(tea)
    added = tuple(Description(f"P{number}", 1, "") for number in range(50))
    store_version(tea, replace(script, unassigned=script.unassigned + added))
    for number in range(10):
        edit("move", steps=[[f"P{number}", 1]])
    assert load_review(tea).script.sequence_count == 54
    assert count_queries() == few


def test_every_tab_of_a_pass_stays_in_it(tea, admin_client, admin_user):
    branch = start_pass(tea, admin_user)
    tabs = admin_client.get(f"/admin/scripts/{tea.pk}/?pass={branch.pk}").context["tabs"]
    for tab in tabs:
        assert admin_client.get(tab.url).context["branch"] == branch
    assert {"questions", "reviewers"} <= {tab.name for tab in tabs}
    assert "Back to my pass" in admin_client.get(f"/admin/scripts/{tea.pk}/").text


def test_a_stored_version_opens_read_only_and_downloads(admin_client, url, edit):
    edit("rename", event="e1", label="approved label")
    admin_client.post(f"{url}approve/", {"seen": 2})
    edit("rename", event="e1", label="later label")
    page = admin_client.get(f"{url}?version=2")
    assert page.context["document"]["mayEdit"] is False
    assert "approved label" in page.text and "later label" not in page.text
    assert "script.json?version=2" in page.text
    download = admin_client.get(f"{url}script.json?version=2")
    assert download.json()["events"][0]["label"] == "approved label"
    assert "making-tea-version-2.json" in download["Content-Disposition"]
    assert {admin_client.get(f"{url}?version={x}").status_code for x in (3, "²")} == {404}


def test_restoring_asks_before_it_sets_a_colleagues_edits_aside(admin_client, url, edit):
    edit("rename", event="e1", label="theirs")
    assert "version 1 sets aside 1 edit by first" in admin_client.get(f"{url}history/").text
    unseen = admin_client.post(f"{url}restore/1/", {"seen": 1}, follow=True)
    assert "Nothing was restored" in unseen.text and "theirs" in unseen.text


def test_an_edit_that_is_sent_again_is_stored_once(admin_client, tea, url, edit):
    def send(path, key, body=None, **headers):
        headers |= {"Idempotency-Key": key * 32}
        return admin_client.post(f"{url}{path}/?seen=1", body, "application/json", headers=headers)

    assert send("edit", "a", {}).status_code == 400
    assert [send("edit", key, RENAME).json()["state"] for key in "aab"] == [2, 2, 3]
    assert [send("undo", "c").json()["state"] for _ in range(2)] == [4, 4]
    as_another = send("undo", "d", **{"X-Author": "0"})
    assert (as_another.status_code, "admin is logged in now" in as_another.text) == (401, True)
    assert send("undo", "?").status_code == 400

    send("edit", "d", RENAME | {"event": "e2"})
    edit("rename", event="e2", label="theirs")
    first, again = (send("undo", "e").json()["note"] for _ in range(2))
    assert "was not undone" in first and again == first


def test_a_refused_template_stays_in_its_field(admin_client, url):
    labels = "boil\n" + "long " * 30
    page = admin_client.post(f"{url}start/template/", {"labels": labels})
    assert labels in page.text and list(page.context["messages"])


def test_only_those_who_may_edit_a_scenario_see_its_edit_link(client, admin_client, tea, person):
    client.force_login(person("visitor", Role.READ_ONLY))
    pages = (one.get("/admin/acquisition/scenario/").text for one in (client, admin_client))
    assert [">Edit<" in page for page in pages] == [False, True]


@pytest.mark.parametrize("full", ["", "1"])
def test_the_graph_opens_with_the_rare_events_that_a_reviewer_made(
    admin_client, url, edit, monkeypatch, full
):
    def shown(query=""):
        return admin_client.get(f"{url}graph/?seen=9&full={full}{query}").json()["events"]

    monkeypatch.setattr(picture, "readable_support", lambda script: 4)
    monkeypatch.setattr(drawing, "core_support", lambda script: 4)
    edit("move", steps=keys("enjoy"))
    edit("split", event="e3", steps=keys("find a tea bag"))
    assert {"e6", "e7"} <= set(shown()) and "e5" not in shown()
    assert "e6" not in shown("&rare=2") and "e6" in shown("&rare=2&event=e6")


def test_a_downloaded_picture_keeps_a_fixed_order(admin_client, url, edit, monkeypatch, tmp_path):
    monkeypatch.setattr(thinning, "readable_count", lambda script: 3)
    edit("move", steps=keys("enjoy"))
    edit("move", steps=keys("find a tea bag"))
    script = edit("order", first="e7", second="e6")
    (path := tmp_path / "tea.json").write_bytes(admin_client.get(f"{url}script.json").content)
    assert read_script(path).fixed_orders == (("e7", "e6"),)
    first, second = ([event.id for event in script.events].index(id) for id in ("e7", "e6"))
    dot = drawing.draw(read_script(path), "dot", full=True).decode()
    assert re.search(rf'"event-{first}" -> "event-{second}"\s+\[[^]]*id="edge-', dot)
    caption = re.findall(r">([^<]*)</text>", admin_client.get(f"{url}script.svg?full=1").text)
    assert "a reviewer fixed" in " ".join(caption)
