"""A release holds only the variables that were ticked. The people here are model-written."""

import json

import pytest

from acquisition.models import Scenario
from alignment.services.alignments import request_alignment
from loomcore.messages.refusal import Refusal
from scriptloom.models import Release
from scriptloom.services.access import issue_token
from scriptloom.services.releases import request_release
from tests.releases.test_bundles import build, files
from tests.support.data import person_with, run_jobs, store

pytestmark = pytest.mark.django_db(transaction=True)


def test_only_ticked_variables_are_released_under_the_releases_numbers():
    rows = (f"tea,P{9 - n},{'tall' * (n > 0)},Atlantis{n},boil water,drink it\n" for n in range(6))
    header = "scenario,sequence,Height,town,step 1,step 2\n"
    store(header + "".join(rows), variables=["height", "town"])
    request_alignment(Scenario.objects.get())
    run_jobs()
    with pytest.raises(Refusal, match='tea: Fewer than 5 people share 6 values of "town"'):
        request_release("1.0", variables=["town"])
    assert not Release.objects.exists()
    request_release("1.0", variables=["town"], allow_rare=True)
    request_release("1.0")
    assert Release.objects.get().variables == []

    build(variables=["HEIGHT"])
    found = files()
    assert not any(b"Atlantis" in data for data in found.values())
    assert b"where they are unknown: Height." in found["README.md"]
    lines = (x for name in found if name.startswith("data/") for x in found[name].splitlines())
    rows = {row["sequence"]: row for row in map(json.loads, lines)}
    assert [rows[x]["variables"] for x in "12"] == [{"Height": None}, {"Height": "tall"}]
    assert [step["label"] for step in rows["1"]["steps"]] == ["boil water", "drink it"]
    with pytest.raises(Refusal, match="To change its variables"):
        request_release("1.0", variables=[])


def store_people(*groups):
    rows = (f"tea,{group[0]}{n},{group},boil water,drink it\n" for n, group in enumerate(groups))
    store("scenario,sequence,group,step 1,step 2\n" + "".join(rows), variables=["group"])


def test_a_value_that_is_rare_by_the_time_of_the_build_stops_it(client, admin_client):
    store_people(*["tall"] * 5)
    job = request_release("1.0", variables=["group"])
    store_people("gigantic")
    run_jobs()
    job.refresh_from_db()
    assert job.state == "failed" and "fewer than 5" in job.message and "gigantic" not in job.message

    build(variables=["group"], allow_rare=True)
    page = f"/admin/releases/{(pk := Release.objects.get().pk)}/"
    assert page in admin_client.get("/admin/releases/").text
    assert admin_client.get(page).getvalue().startswith(b"PK")
    client.force_login(reviewer := person_with("reviewer"))
    token = {"Authorization": f"Bearer {issue_token(reviewer, 'test')}"}
    assert page not in client.get("/admin/releases/").text
    for url in (page, f"/api/releases/{pk}/bundle"):
        assert client.get(url, headers=token).status_code == 403


def test_the_writers_of_stories_hide_no_writer_of_a_sequence():
    store_people("tall")
    stories = ({"id": str(n), "text": f"I made {n} teas.", "group": "Tall"} for n in range(5))
    store("\n".join(map(json.dumps, stories)), "a.jsonl", scenario="tea", variables=["group"])
    with pytest.raises(Refusal, match=r'"Tall" \(1\). Sequences and stories count apart'):
        request_release("1.0", variables=["group"])
