"""However large or wrong a request is, its refusal is short and names the cause."""

from types import SimpleNamespace

import pytest

from alignment.decisions.decision import longest_batch
from alignment.decisions.edits import AddEvent
from alignment.models import Decision
from loomcore.messages.validation import MAX_VALUES
from tests.review.conftest import tea  # noqa: F401
from tests.stories.conftest import story  # noqa: F401

LONG = "x" * 100_000
MANY = MAX_VALUES // 4
TEMPLATE = {"kind": "template", "labels": [f"label {number}" for number in range(200)]}

DECISIONS = {
    "700,000 steps": ({"kind": "move", "steps": [["1", "x"]] * 700_000}, 413, "200,000 values"),
    "many wrong steps": ({"kind": "move", "steps": [["1", "x"]] * MANY}, 422, "valid integer"),
    "many unknown fields": ({"kind": "confirm"} | dict.fromkeys(range(999)), 422, "Extra inputs"),
    "many labels": ({"kind": "batch", "edits": [TEMPLATE] * 11}, 413, "over 2,000 events"),
    "a long name": ({"kind": "adopt_sets", "sets": {LONG: [[]]}}, 413, "1,000 characters"),
    "a NUL": ({"kind": "add_event", "label": "a\0"}, 400, "NUL"),
    "no number": ({"kind": "move", "steps": [["1", float("inf")]]}, 400, "no finite number"),
}


@pytest.fixture
def send(api, admin_client):
    """Sends an edit through the API and through a page, and returns both answers."""

    def send(call, page, edit):
        return (
            api.client.post(call, {"edit": edit}, content_type="application/json"),
            admin_client.post(f"{page}edit/?seen=1", edit, content_type="application/json"),
        )

    return send


def test_a_decision_past_a_limit_gets_a_short_refusal(send, tea):  # noqa: F811
    addresses = f"/api/scenarios/{tea.pk}/decisions", f"/admin/scripts/{tea.pk}/"
    for name, (edit, status, cause) in DECISIONS.items():
        call, page = send(*addresses, edit)
        assert (call.status_code, page.status_code) == (status, 400), name
        assert cause in call.text, name
        assert cause in page.text, name
        assert len(call.content) + len(page.content) < 2_000, name
    for edit in ({"kind": LONG}, {"kind": "rename", "event": LONG, "label": "x"}):
        call, page = send(*addresses, edit)
        assert len(call.content) + len(page.content) < 5_000
    assert call.json()["detail"].endswith("Reload the page to see it as it is.")
    assert not Decision.objects.filter(kind="edit").exists()


def test_a_correction_past_a_limit_gets_a_short_refusal(send, story):  # noqa: F811
    addresses = f"/api/stories/{story.pk}/corrections", f"/admin/stories/{story.pk}/"
    for size, status in [(9_000, 422), (MAX_VALUES, 413)]:
        call, page = send(*addresses, {"action": "accept", "labels": [{}] * size})
        assert (call.status_code, page.status_code) == (status, 400)
        assert len(call.content) + len(page.json()["refusal"]) < 300


def test_every_call_has_the_limits(api):
    assert (
        len(api("/releases", {"version": "1", "scenarios": [1] * 999}, status=422)["detail"]) == 10
    )
    assert (
        len(api("/releases", {"version": "1", "scenarios": [LONG]}, status=400)["detail"]) <= 2_000
    )
    assert "nested too deeply" in api("/releases", "[" * 100_000, status=413)["detail"]
    assert "not valid JSON" in api("/releases", "{", status=400)["detail"]


def test_an_event_that_is_named_many_times_counts_once(api, tea):  # noqa: F811
    edit = {"kind": "confirm", "events": ["e1"] * MANY}
    assert api(f"/scenarios/{tea.pk}/decisions", {"edit": edit})["edit"]["events"] == ["e1"]


def test_a_batch_that_is_too_much_work_is_refused_before_any_of_it(api, tea):  # noqa: F811
    nowhere = {"kind": "rename", "event": "no such event", "label": "wait"}
    edit = {"kind": "batch", "edits": [nowhere, *[TEMPLATE] * 9, *[nowhere] * 190]}
    refusal = api(f"/scenarios/{tea.pk}/decisions", {"edit": edit}, status=413)
    assert "only the first 9 of the batch's 200 edits" in refusal["detail"]
    assert not Decision.objects.filter(kind="edit").exists()


@pytest.mark.parametrize(("steps", "edits"), [(5_000, 200), (20_000, 97), (1_500_000, 2)])
def test_a_larger_script_takes_a_shorter_batch(steps, edits):
    working = SimpleNamespace(places=range(steps), script=SimpleNamespace(events=[]))
    assert len(longest_batch([AddEvent(label="wait")] * 300, working)) == edits
