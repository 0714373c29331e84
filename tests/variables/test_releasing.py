"""A release holds only the variables that were ticked. The people here are model-written."""

import json

import pytest

from acquisition.models import Scenario
from alignment.services.alignments import request_alignment
from loomcore.messages.refusal import Refusal
from scriptloom.models import Release
from scriptloom.services.releases import request_release
from tests.releases.test_bundles import build, files
from tests.support.data import run_jobs, store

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
