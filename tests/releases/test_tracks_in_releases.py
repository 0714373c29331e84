"""Corrected tracks and scenes reach the exports, the API and a release, under its own numbers."""

import json
from dataclasses import replace

import pytest
from django.test import Client
from lxml import etree

from alignment.services.versions import current_script
from scriptloom.cli.terminal import show_script
from scriptloom.exports.release.numbers import NumberedSelection
from scriptloom.models import Release
from scriptloom.services.access import issue_token
from scriptloom.services.releases import copy_bundle
from tests.releases.test_bundles import build, files
from tests.releases.test_numbering import import_release
from tests.review.small import stored
from tests.review.two_ways import MILK, SEQUENCES, rows, two_way_script
from tests.support.data import person_with

pytestmark = pytest.mark.django_db(transaction=True)
NAMED = {f"Q77{9 - int(id)}": texts for id, texts in SEQUENCES.items()}


@pytest.fixture
def coffee():
    """The script after some edits through the API."""
    scenario = stored(rows(NAMED), two_way_script(NAMED))
    client = Client(headers={"Authorization": f"Bearer {issue_token(person_with('owner'), 'x')}"})
    edits = [
        {"kind": "move_sequences", "sequences": ["Q775"], "track": "t2", "label": "<instant>"},
        {"kind": "start_scene", "event": MILK, "label": "Finishing"},
        {"kind": "second_event", "steps": [["Q778", 4]], "event": MILK},
    ]
    at, body = f"/api/scenarios/{scenario.pk}", {"edit": {"kind": "batch", "edits": edits}}
    assert client.post(f"{at}/decisions", body, content_type="application/json").status_code == 200
    assert "Q775" in client.get(f"{at}/script").json()["tracks"][1]["sequences"]
    return scenario


def test_a_release_holds_them_without_the_projects_ids(coffee, tmp_path):
    build()
    found = files()
    assert [name for name, data in found.items() if b"Q77" in data] == []
    assert "Q77" not in repr(NumberedSelection([coffee], current_script).script_of(coffee))

    script = json.loads(found["scripts/making-coffee.json"])
    assert [one["sequences"] for one in script["tracks"]] == [list("123"), list("45678")]
    lines = b"".join(data for name, data in found.items() if name.startswith("data/")).splitlines()
    (row,) = (one for one in map(json.loads, lines) if one["sequence"] == "4")
    assert (row["track"], row["steps"][4]["scene"]) == ("t2", script["scenes"][2]["id"])
    sets = etree.fromstring(found["descript/paraphrase_sets/making coffee.new.xml"])
    item = sets.find("label[@event='add_milk']/item[@script='4']")
    assert (item.get("track"), item.get("scene")) == ("<instant>", "Finishing")
    assert b"| 2 | 4 |\n" in found["README.md"]

    copy_bundle(Release.objects.get(), tmp_path)
    import_release(tmp_path)
    assert coffee.sequences.count() == len(NAMED)


def test_the_terminal_shows_them(coffee, capsys):
    loops = two_way_script().loops
    show_script(replace(current_script(coffee), loops=loops), "coffee")
    lines = capsys.readouterr().out.splitlines()
    assert any("Finishing" in line and "add milk" in line for line in lines)
    assert any("<instant>" in line and "spoon in" in line for line in lines)
    assert lines[-1] == "After 7, 2 of 8 go back to 6."
